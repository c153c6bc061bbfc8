models <- compare_models(lagged_association_rate(simulate_example()$study))
models$table
coef(models$best)
