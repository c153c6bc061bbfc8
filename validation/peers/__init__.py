"""Agreement with the R packages."""
