library(testthat)
library(assocx)

test_check("assocx", stop_on_warning = TRUE)
