"""The package as users install it, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.report.pages import Page

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.install


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_report_runs_from_an_install(source, shared, tmp_path):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    if source == "wheel":
        call(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    call(*pip, "install", "--no-deps", "--target", site, package)
    environment = os.environ | {"PYTHONPATH": str(site)}
    if source == "wheel":
        # Even root cannot make a cache folder where a file is in the way.
        shutil.rmtree(site / "assocx/kernels/__pycache__", ignore_errors=True)
        for blocked in (site / "assocx/kernels/__pycache__", tmp_path / "home"):
            blocked.touch()
        environment = {name: value for name, value in environment.items() if "CACHE" not in name}
        environment["HOME"] = str(tmp_path / "home")
    options = {"cwd": tmp_path, "env": environment}
    assert str(site) in call(sys.executable, "-c", "import assocx; print(assocx)", **options)
    call(site / "bin/assocx", "report", shared / "data/hyenas/sightings.csv", **options)
    assert "Animals: 800" in Page((tmp_path / "report.html").read_text(encoding="utf-8")).text
