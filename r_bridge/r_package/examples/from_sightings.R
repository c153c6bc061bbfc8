sightings <- data.frame(
  id = c("Ansa", "Brio", "Ansa", "Cato", "Brio"),
  encounter = c(1, 1, 2, 2, 3),
  date = as.Date("2024-05-01") + c(0, 0, 1, 1, 1)
)
study <- from_sightings(sightings, individual = "id", group = "encounter", time = "date")
as.matrix(association_index(study))
