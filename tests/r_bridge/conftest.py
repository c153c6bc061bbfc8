import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from r_bridge import embedded
from tests.support import require

PACKAGE = Path(embedded.__file__).with_name("r_package")


@pytest.fixture(scope="session")
def r():
    """Evaluates R code through rpy2."""
    try:
        embedded.interface()
    except embedded.RUnavailableError:
        require(False, "R and rpy2")
    return embedded.evaluate


@pytest.fixture(scope="session")
def r_library(tmp_path_factory):
    require(shutil.which("Rscript"), "R")
    found = subprocess.run(["Rscript", "-e", "library(reticulate)"], capture_output=True)
    require(found.returncode == 0, "the R package reticulate")
    library = tmp_path_factory.mktemp("r-library")
    subprocess.run(["R", "CMD", "INSTALL", "-l", library, PACKAGE], check=True, capture_output=True)
    return library


@pytest.fixture
def rscript(r_library, tmp_path):
    """Runs a script in a new R session that has the R package, in `tmp_path`."""

    def run(code, *arguments, **environment):
        (tmp_path / "script.R").write_text(code, encoding="utf-8")
        libraries = os.pathsep.join(filter(None, [str(r_library), os.environ.get("R_LIBS")]))
        done = subprocess.run(
            ["Rscript", "script.R", *arguments],
            cwd=tmp_path,
            env=os.environ
            | {"R_LIBS": libraries, "RETICULATE_PYTHON": sys.executable}
            | environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run
