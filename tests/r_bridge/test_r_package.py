"""What needs the shared data or a session of its own. The rest is in the package's testthat."""

import re
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest

import assocx as asx

pytestmark = pytest.mark.r
DOCS = Path(__file__).parents[2] / "docs"

HYENAS = """
library(assocx)
df <- read.csv(commandArgs(TRUE), colClasses = c(session = "character"))
df$date <- as.Date(df$date)
study <- from_sightings(df, individual = "id", group = "session", time = "date")
index <- association_index(study)
graph <- igraph::graph_from_adjacency_matrix(as.matrix(index), "undirected", weighted = TRUE)
fit <- compare_models(lagged_association_rate(study))$best
summary(fit)
png("fit.png", 800, 500, res = 120)
plot(fit)
dev.off()
stopifnot(igraph::ecount(graph) == 30898, index$x["adon", "mrph"] == 698)
writeBin(c(coef(fit), confint(fit), AIC(fit), predict(fit, 365), coef(index)), "numbers")
"""


def test_hyenas_from_a_data_frame_match_python_to_the_last_digit(rscript, shared, tmp_path):
    file = shared / "data" / "hyenas" / "sightings.csv"
    output = rscript(HYENAS, file)
    with pytest.warns(asx.DataWarning):
        study = asx.read_sightings(file)
    fit = asx.lagged_association_rate(study).compare_models().best
    parts = (
        fit.params,
        fit.conf_int().T,
        fit.aic,
        fit.predict(365),
        asx.association_index(study).params,
    )
    expected = np.concatenate([np.ravel(part) for part in parts])
    np.testing.assert_array_equal(np.fromfile(tmp_path / "numbers"), expected)
    assert fit.model in output
    assert "Warning" in output  # of the row without a date
    assert matplotlib.image.imread(tmp_path / "fit.png").std() > 0.05


def test_a_saved_result_works_in_a_new_session_and_its_numbers_need_no_python(rscript):
    first = rscript(
        """
        library(assocx)
        study <- simulate_fission_fusion(20, 4, 30, switch = 0.3)$study
        fit <- compare_models(lagged_association_rate(study))$best
        saveRDS(list(study = study, fit = fit, test = preference_test(study, 19)), "saved.rds")
        print(readRDS("saved.rds")); print(confint(fit))
        """
    )
    load = 'library(assocx); saved <- readRDS("saved.rds"); print(saved)\n'
    assert rscript(load + "print(confint(saved$fit))") == first
    without = rscript(load + "cat(names(coef(saved$fit)))", RETICULATE_PYTHON="no-such-python")
    assert "install_assocx(source)" in without
    assert "$pvalues" in without


def test_text_is_character_without_pyarrow(rscript):
    rscript(
        """
        reticulate::py_run_string("import sys; sys.modules['pyarrow'] = None")
        study <- assocx::simulate_fission_fusion(8, 3, 5)$study
        pairs <- as.data.frame(assocx::association_index(study))
        stopifnot(identical(class(pairs), "data.frame"), is.character(pairs$individual))
        """
    )


def r_blocks(page):
    return "\n".join(re.findall(r"^```r\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S))


def assert_prints_what_it_shows(code, output):
    printed = iter(line.strip() for line in output.splitlines())
    shown = re.findall(r"^#> (.*)", code, re.M)
    assert shown
    for line in shown:
        assert any(found.endswith(line.strip()) for found in printed), output


def test_the_r_code_in_the_manual_runs(rscript):
    code = r_blocks("r.md")
    assert_prints_what_it_shows(code, rscript(code))


@pytest.mark.parametrize("peers", [False, True])
def test_the_smallest_examples_of_differences(rscript, peers):
    """Our side always; the other packages' where they are installed."""
    code = r_blocks("agreement-with-r.md")
    if not peers:
        code = re.sub(r"^.*(asnipe|aninet|rCLIFII)::.*\n(#>.*\n)*", "", code, flags=re.M)
    elif "FALSE" in rscript('c("asnipe", "aninet", "rCLIFII") %in% .packages(TRUE)'):
        pytest.skip("asnipe, aninet and rCLIFII are not on conda-forge")
    assert_prints_what_it_shows(code, rscript(code))
