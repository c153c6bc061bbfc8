"""`read_sightings` beside `pandas.read_csv`, on a million rows saved in several ways."""

import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import assocx as asx
from assocx.study import tables_of


def _files(study) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """A name, a table with as many rows as the study has sightings, and its layout."""
    tables, rng = tables_of(study), np.random.default_rng(0)
    dates, numbers = pd.DatetimeIndex(tables.groups["time"]), np.arange(len(tables.groups))
    clock = dates + pd.to_timedelta(rng.integers(6 * 3600, 18 * 3600, len(dates)), "s")

    def table(times, labels, ids=tables.individuals.index) -> pd.DataFrame:
        by_group = pd.DataFrame({"date": times, "group": labels}).take(tables.group)
        return by_group.assign(id=np.asarray(ids)[tables.individual])

    text = table(dates, "g" + pd.Index(numbers).astype(str))
    n, days = len(text), (dates - dates[0]).days
    yield "Dates and text labels", text, "long"
    yield "Numbers only", table(days, numbers, range(len(tables.individuals))), "long"
    yield "Day-first dates", table(dates.strftime("%d/%m/%Y"), numbers), "long"
    yield "Clock times", table(clock, numbers), "long"
    yield "Rows shuffled", text.sample(frac=1, random_state=rng), "long"
    yield "Three more columns", text.assign(observer="AB", depth=rng.random(n), note=""), "long"
    yield "Members in any order", text.take(np.lexsort((rng.random(n), tables.group))), "long"
    next_id = text["id"].shift(-1).where(np.append(np.diff(tables.group) == 0, False))
    yield "Pairs", pd.DataFrame({"date": text["date"], "id1": text["id"], "id2": next_id}), "dyads"
    lists = text.groupby(tables.group)["id"].agg(" ".join).to_numpy()
    yield "Lists of ids", text[["date"]].assign(ids=rng.choice(lists, n)), "groups"
    present = {one: rng.binomial(1, 0.25, n) for one in tables.individuals.index[:20]}
    yield "A matrix of 20 animals", text[["date"]].assign(**present), "gbi"


def reading(study, folder: Path) -> pd.DataFrame:
    rows, path = {}, folder / "reading.csv"
    for name, frame, layout in _files(study):
        frame.to_csv(path, index=False)
        times = {partial(pd.read_csv, path): [], partial(asx.read_sightings, path, layout): []}
        for read in [*times] * 9:
            times[read].append(timeit.timeit(read, number=1))
        theirs, ours = (1000 * min(taken) for taken in times.values())
        rows[name] = {"read_csv, ms": theirs, "read_sightings, ms": ours, "ratio": ours / theirs}
    return pd.DataFrame.from_dict(rows, "index").rename_axis(f"{len(frame):,} rows")
