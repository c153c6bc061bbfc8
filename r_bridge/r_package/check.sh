#!/bin/sh
# Build the R package and run R CMD check, which includes testthat and the vignette.
# An error or a warning fails. The Python on PATH must have assocx.
set -eu
package=$(cd "$(dirname "$0")" && pwd)
RETICULATE_PYTHON=${RETICULATE_PYTHON:-$(command -v python)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# With an empty repository, the check does not go online to look for circular dependencies.
mkdir -p repository/src/contrib
: >repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$work/repository'))" >profile.R
export RETICULATE_PYTHON R_PROFILE_USER="$work/profile.R" _R_CHECK_TESTS_NLINES_=0

R CMD build "$package"
R CMD check --no-manual --no-build-vignettes assocx_*.tar.gz
grep '^\[ FAIL' assocx.Rcheck/tests/testthat.Rout | tail -n 1
! grep -E '^Status:.*(WARNING|ERROR)' assocx.Rcheck/00check.log
