index <- association_index(simulate_example()$study, "half_weight")
as.matrix(index)[1:4, 1:4]
head(as.data.frame(index, nonzero = TRUE))
