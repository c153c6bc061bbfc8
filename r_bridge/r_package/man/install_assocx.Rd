\name{install_assocx}
\alias{install_assocx}
\title{Set up the Python side of assocx}
\usage{
install_assocx(source, python = NULL)
}
\arguments{
  \item{source}{the path of a clone of assocx, or its git URL.}
  \item{python}{the Python, 3.11 or later, to make the environment from. By default reticulate
    looks for one; \code{reticulate::install_python()} fetches one if there is none.}
}
\description{
Installs the Python package into a virtual environment of its own, \samp{r-assocx}, which later
sessions use without being told. Run it once, and again after updating the R package.

To use another environment that has assocx, set \env{RETICULATE_PYTHON} before the first call.
}
\value{
The path of the environment's Python, invisibly.
}
\examples{
\dontrun{
install_assocx("~/assocx")
}
}
