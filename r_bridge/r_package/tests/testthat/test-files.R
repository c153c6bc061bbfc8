test_that("every layout is read from R", {
  files <- list(
    long = c("id,group,day", "A,1,1", "B,1,1", "A,2,2", "B,3,2"),
    groups = c("day,ids", "1,A B", "2,A", "2,B"),
    gbi = c("day,A,B", "1,1,1", "2,1,0", "2,0,1"),
    dyads = c("day,individual,associate", "1,A,B", "2,A,", "2,B,"),
    individual_by_period = c("id,1,2", "A,1,1", "B,1,2")
  )
  for (layout in names(files)) {
    file <- withr::local_tempfile(fileext = ".csv", lines = files[[layout]])
    index <- association_index(read_sightings(file, layout))
    expect_identical(coef(index)["A", "B"], 1 / 2, label = layout)
  }
})

test_that("detections take POSIXct times and a difftime window", {
  reads <- data.frame(
    tag = c("A", "B", "C"), feeder = factor("north"),
    time = as.POSIXct("2024-05-01 08:00", tz = "Pacific/Auckland") + 60 * c(0, 4, 8)
  )
  study <- from_detections(reads, "tag", "time", "feeder", as.difftime(5, units = "mins"))
  expect_identical(as.matrix(association_index(study))["A", ], c(A = 0, B = 1, C = 0))
})

test_that("studies and results leave as Excel, netCDF and CSV", {
  folder <- withr::local_tempdir()
  study <- from_sightings(two_days(c("007", "=1+1", "007", "=1+1")))
  index <- association_index(study)
  workbook <- export_results(list(seen = study, index = index), file.path(folder, "all.xlsx"))
  expect_identical(coef(association_index(read_sightings(workbook, sheet = "seen"))), coef(index))
  save_study(study, file.path(folder, "study.nc"))
  expect_identical(load_study(file.path(folder, "study.nc"))$sightings, study$sightings)
  table <- read.csv(export_results(index, file.path(folder, "index.csv")))
  expect_identical(table$estimate, 1 / 2)
  expect_error(load_study(workbook), "not a saved study", class = "assocx_data_error")
})
