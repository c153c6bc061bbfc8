"""assocx beside the installed R peers, on the same input. Results must agree first."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import assocx as asx
from assocx.study import sightings_of, tables_of

from . import samplers

TARGETS = {
    "index, by group": 3,
    "index, by period": 200,
    "social differentiation": 200,
    "lagged rate, with jackknife": 400,
    "within-period shuffles": 30,
    "swap chain": 10,
    "Mantel": 10,
    "MRQAP": 300,
}
PERMUTATIONS = 999
# aninet's optimiser stops at about this precision.
_TOLERANCE = {"social differentiation": 2e-3}


def compare(study: xr.Dataset, folder: Path) -> pd.DataFrame:
    folder.mkdir()
    y, predictors = _write_inputs(study, folder)
    subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
    upper = np.triu_indices(len(y), 1)
    by_group = asx.set_period(study, "group")
    jobs: dict[str, tuple[xr.Dataset, Callable]] = {
        "index, by group": (by_group, lambda s: asx.association_index(s).params.values[upper]),
        "index, by period": (study, lambda s: asx.association_index(s).params.values[upper]),
        "social differentiation": (
            study,
            lambda s: asx.social_differentiation(s, method="likelihood").params["S"],
        ),
        "lagged rate, with jackknife": (study, _lagged_rate),
        "Mantel": (
            study,
            lambda s: asx.mantel_test(y, predictors["a"], n_permutations=PERMUTATIONS).statistic,
        ),
        "MRQAP": (study, lambda s: asx.mrqap(y, predictors, n_permutations=PERMUTATIONS).params),
    }
    ours = {name: _best_time(*job) for name, job in jobs.items()}
    rows = []
    for peer in json.loads((folder / "peers.json").read_text()):
        job, (seconds, value) = peer["job"], ours[peer["job"]]
        theirs = np.array(peer["value"], float)
        np.testing.assert_allclose(
            np.ravel(value), theirs, _TOLERANCE.get(job, 1e-9), 1e-12, err_msg=job
        )
        seconds /= PERMUTATIONS if job == "MRQAP" else 1
        rows.append((job, f"{peer['peer']} {peer['version']}", peer["seconds"], seconds))
    table = pd.DataFrame(
        [*rows, *samplers.compare(study)], columns=["job", "peer", "peer_seconds", "seconds"]
    )
    return table.assign(ratio=table["peer_seconds"] / table["seconds"])


def _lagged_rate(study: xr.Dataset) -> pd.Series:
    rate = asx.lagged_association_rate(study)
    rate.conf_int()
    return rate.counts["repeats"] / rate.counts["potential"]


def _best_time(study: xr.Dataset, job: Callable) -> tuple[float, object]:
    times = []
    for _ in range(6):  # the first loads the kernels
        fresh = tables_of(study).build()  # with nothing cached
        start = time.perf_counter()
        value = job(fresh)
        times.append(time.perf_counter() - start)
    return min(times), value


def _write_inputs(study: xr.Dataset, folder: Path) -> tuple[xr.DataArray, dict[str, xr.DataArray]]:
    sightings, index = sightings_of(study), asx.association_index(study)
    day = sightings.step[sightings.period] - sightings.step[0]
    rows = pd.DataFrame({"individual": sightings.individual, "group": sightings.group, "day": day})
    (rows + 1).to_csv(folder / "rows.csv", index=False)
    noise = np.random.default_rng(0).random((3, *index.params.shape))
    predictors = {
        name: index.params.copy(data=m + m.T) for name, m in zip("abe", noise, strict=True)
    }
    for name, matrix in ({"x": index.x, "d": index.d, "y": index.params} | predictors).items():
        np.savetxt(folder / f"{name}.csv", np.nan_to_num(matrix.values), "%.17g", ",")
    return index.params, predictors
