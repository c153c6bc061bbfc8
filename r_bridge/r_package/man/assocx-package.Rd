\name{assocx-package}
\alias{assocx-package}
\alias{assocx}
\title{Association analysis for identified animals}
\description{
Run \code{\link{install_assocx}} once before first use. The package's vignette follows a whole
analysis.

Build a study with \code{\link{from_sightings}}, \code{\link{from_gbi}} or
\code{\link{read_sightings}}. Then ask how strong the bonds are (\code{\link{association_index}}),
whether the data can show them (\code{\link{social_differentiation}}), whether animals prefer some
companions (\code{\link{preference_test}}), how long bonds last
(\code{\link{lagged_association_rate}}), and what explains them (\code{\link{mrqap}}).
}
\section{Conditions}{
Every error has the class \code{assocx_error}. Bad input is an \code{assocx_data_error}, and data
that cannot support an analysis are also an \code{assocx_not_estimable_error}. Warnings are an
\code{assocx_data_warning} or an \code{assocx_fit_warning}. A condition that came from Python holds
its \code{python_traceback}.
}
\section{Threads}{
All cores are used unless the environment variable \env{ASSOCX_THREADS} says otherwise. Results do
not depend on it.
}
