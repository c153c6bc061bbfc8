# R and its peers for the full test suite; scripts/test adds assocx itself with pip.
name: assocx
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - rpy2
  - r-base=4.5
  - r-reticulate
  - r-testthat
  - r-tibble
  - r-knitr
  - r-rmarkdown
  - r-vgam
  - r-sna
  - r-vegan
  - r-igraph
  - r-mass
  - r-matrix
