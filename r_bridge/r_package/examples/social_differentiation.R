S <- social_differentiation(simulate_example()$study)
coef(S)
confint(S)
