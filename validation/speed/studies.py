"""The inputs of the benchmark."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from assocx.readers import read_sightings
from assocx.simulate import fission_fusion
from assocx.study import tables_of

SEED = 1


def _society(animals: int, days: int, sightings: int, size: int = 5, **more: float) -> xr.Dataset:
    settings = {"switch": 0.3, "n_clans": 2, "mixing": 0.3} | more
    seen = sightings / animals / days
    return fission_fusion(
        animals,
        animals // size,
        days,
        group_detection=seen,
        start="2001-01-01",
        rng=SEED,
        **settings,
    ).study


def _hourly() -> xr.Dataset:
    tables = tables_of(_society(150, 8760, 130_000))
    days = tables.groups["time"] - tables.groups["time"].min()
    time = pd.Timestamp("2001-01-01") + days / 24
    return replace(tables, groups=tables.groups.assign(time=time), period="1h").build()


def _dyads() -> xr.Dataset:
    """Neighbours in the medium study's groups."""
    tables = tables_of(study("medium"))
    order = np.argsort(tables.group + np.random.default_rng(SEED).random(len(tables.group)))
    first = np.flatnonzero(np.diff(tables.group[order]) == 0)
    return replace(
        tables,
        groups=tables.groups.iloc[tables.group[first]][["time"]],
        individual=tables.individual[order][np.column_stack([first, first + 1])].ravel(),
        group=np.repeat(np.arange(len(first)), 2),
        key=None,
        has_groups=False,
    ).build()


def _real(path: str, **options: object) -> xr.Dataset:
    shared = Path(os.environ.get("ASSOCX_SHARED", Path(__file__).parents[3] / "shared"))
    return read_sightings(shared / "data" / path, **options)


SHAPES = {
    "small": lambda: _society(100, 60, 2_500),
    "medium": lambda: _society(500, 365, 51_000),
    "large": lambda: _society(10_000, 1_000, 1_000_000),
    "decades": lambda: _society(30, 7_305, 30 * 7_305),
    "herds": lambda: _society(3_000, 100, 150_000, size=500),
    "hourly": _hourly,
    "transients": lambda: _society(60_000, 500, 25_000),
    "dyads": _dyads,
    "hyenas": lambda: _real("hyenas/sightings.csv"),
    "whales": lambda: _real("bottlenose-whales/whale_by_day.csv", layout="individual_by_period"),
}


@cache
def study(name: str) -> xr.Dataset:
    return SHAPES[name]()
