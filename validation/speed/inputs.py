"""Write a study to a folder, in every form that a job reads."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import assocx as asx
from assocx.study import sightings_of, tables_of

_MOST_IN_MATRIX_FILE = 1000


def write_inputs(study: xr.Dataset, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    tables, sightings, rng = tables_of(study), sightings_of(study), np.random.default_rng(0)
    n = sightings.n_individuals
    attributes = {"side": rng.choice(["left", "right"], n), "mass": rng.normal(50, 5, n)}
    tables = replace(tables, individuals=pd.DataFrame(attributes, tables.individuals.index))
    asx.save_study(tables.build(), folder / "study.nc")
    time = tables.groups["time"]
    later = pd.DataFrame({"time": time + (time.max() - time.min()) * 2})
    asx.save_study(replace(tables, groups=later).build(), folder / "later.nc")

    ids, day = sightings.ids[sightings.individual], sightings.step[sightings.period]
    label = "group" if sightings.has_groups else "pair"
    columns = {"day": day - day[0] + 1, label: sightings.group, "id": ids}
    pd.DataFrame(columns).to_csv(folder / "sightings.csv", index=False)
    reads = {"time": day + rng.random(len(day)) / 4, "site": sightings.group, "id": ids}
    pd.DataFrame(reads).to_csv(folder / "reads.csv", index=False)
    first = np.flatnonzero(np.diff(sightings.group) == 0)
    pairs = {"day": day[first], "id1": ids[first], "id2": ids[first + 1]}
    pd.DataFrame(pairs).to_csv(folder / "pairs.csv", index=False)
    some = sightings.ids[:_MOST_IN_MATRIX_FILE]
    asx.association_index(asx.subset_study(study, some)).params.to_pandas().to_csv(
        folder / "matrix.csv"
    )
