subset_study(simulate_example()$study, sex = "F", min_sightings = 5)
