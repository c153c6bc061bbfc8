lar <- lagged_association_rate(simulate_example()$study)
head(as.data.frame(lar))
plot(lar)
