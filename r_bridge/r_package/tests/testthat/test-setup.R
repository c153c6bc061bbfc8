test_that("only a clone or a git URL is installed, never a bare name", {
  expect_error(install_assocx("assocx"), "neither", class = "assocx_data_error")
  expect_identical(requirement("https://example.org/a.git"), "git+https://example.org/a.git")
  expect_identical(requirement("git@example.org:lab/a.git"), "git+ssh://git@example.org/lab/a.git")
  clone <- withr::local_tempdir()
  file.create(file.path(clone, "pyproject.toml"))
  expect_identical(requirement(clone), normalizePath(clone))
})

test_that("no export masks base R or the packages used beside this one", {
  others <- c("base", "stats", "utils", "graphics", "grDevices", "methods", "igraph")
  taken <- unlist(lapply(others, getNamespaceExports))
  expect_identical(intersect(getNamespaceExports("assocx"), taken), character())
})

test_that("plain reticulate takes whole doubles, and one value for a list", {
  asx <- reticulate::import("assocx", convert = FALSE)
  study <- asx$simulate$fission_fusion(20, 4, 30, switch = 0.3, rng = 1)$study
  pvalues <- function(...) reticulate::py_to_r(asx$preference_test(study, ...)$null$to_numpy())
  expect_identical(pvalues(n_permutations = 200, rng = 7), pvalues(n_permutations = 200L, rng = 7L))
  expect_error(pvalues(n_permutations = 200.5), "n_permutations")
  table <- asx$lagged_association_rate(study, max_lag = 10)$compare_models(models = "casual")$table
  expect_identical(reticulate::py_to_r(table$index$tolist()), "casual")
})
