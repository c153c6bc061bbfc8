study <- simulate_example()$study
ids <- split(study$individuals$individual, study$individuals$sex)
dim(as.matrix(association_index(select_study(study, individual = ids$M, associate = ids$F))))
