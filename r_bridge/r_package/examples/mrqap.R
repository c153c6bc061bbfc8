study <- simulate_example()$study
predictors <- list(clan = same_attribute(study, "clan"), sex = same_attribute(study, "sex"))
mrqap(association_index(study), predictors, n_permutations = 199)
