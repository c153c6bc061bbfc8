set.seed(1)
test <- preference_test(simulate_example()$study, n_permutations = 199)
test$pvalues
head(dyads(test))
