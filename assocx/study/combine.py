"""New studies from old: restrict, join, or cut into other periods."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError, counted, listing
from ..inference.arguments import as_choice, as_int, as_list, is_number
from .build import StudyTables
from .notes import Note
from .periods import PeriodRule
from .read import sightings_of, tables_of
from .sightings import slots


def subset_study(
    study: xr.Dataset,
    individuals: Any = None,
    *,
    start: Any = None,
    end: Any = None,
    min_sightings: int | None = None,
    where: Mapping[str, Any] | None = None,
    **attributes: Any,
) -> xr.Dataset:
    """Restrict a study to some animals, groups or dates, as both individuals and associates.

    Args:
        study: a study.
        individuals: the ids to keep.
        start: the first period to keep: a number, or a date such as "1995" or "1995-06-01".
        end: the last, included whole: "1999" runs to the end of that year.
        min_sightings: keep animals seen in at least this many of the remaining periods.
        where: as `attributes`, for names that cannot be keywords.
        **attributes: an attribute of animals or of groups, and the value or values to keep, as
            in `sex="F"` or `place=["north", "east"]`; or a function of its column.
    """
    tables, sightings = tables_of(study), sightings_of(study)
    ids = tables.individuals.index
    animals = np.ones(len(ids), bool)
    if individuals is not None:
        wanted = [_as_id(item) for item in as_list(individuals)]
        unknown = [item for item in wanted if item not in ids]
        if unknown:
            raise DataError(f"These ids are not in the study: {listing(unknown)}.")
        animals = ids.isin(wanted)
    groups = _within(sightings.period_labels, start, end)[sightings.group_period]
    for given, values in {**(where or {}), **attributes}.items():
        known = [*tables.individuals, *tables.groups]
        if not known:
            raise DataError(f"The study has no attributes, so it cannot be cut by {given!r}.")
        name = as_choice(given, "The attribute", known)
        if name in tables.individuals:
            animals = animals & _matches(tables.individuals[name], values)
        else:
            groups = groups & _matches(tables.groups[name], values)

    kept = animals[tables.individual] & groups[tables.group]
    cells = np.bincount(sightings.presence.cell[kept], minlength=len(sightings.presence.key)) > 0
    periods_seen = np.bincount(sightings.presence.individual[cells], minlength=len(ids))
    least = 1 if min_sightings is None else max(1, as_int(min_sightings, "min_sightings", 0))
    if periods_seen.max() < least:
        raise DataError(
            f"No animal was seen in {least} periods; the most is {periods_seen.max()}."
            if kept.any()
            else "No sighting meets all these conditions."
        )
    return _restricted(tables, np.flatnonzero(periods_seen >= least), kept, least).build()


def set_period(study: xr.Dataset, period: Any, origin: Any = None) -> xr.Dataset:
    """The same groups, cut into other periods.

    Args:
        study: a study with times.
        period: the new length, such as "1W" or 7, or "group".
        origin: where periods start, such as "12:00", a date or a number.
    """
    tables = tables_of(study)
    if "fixed_periods" in tables.attrs:
        raise DataError(
            "This study keeps each pair once a period, so its periods cannot be changed. Read "
            "the detections again with the period that you want."
        )
    times = tables.groups["time"].to_numpy() if "time" in tables.groups else None
    rule = PeriodRule.parse(period, origin, times)
    if times is not None and rule.starts_within_day and (times == times.astype("M8[D]")).all():
        raise DataError(
            f"origin={origin!r} starts periods at a time of day, but the study has only dates, "
            "which would count as the day before."
        )
    return replace(tables, period=period, origin=origin).build()


def concat_studies(studies: Iterable[xr.Dataset], *more: xr.Dataset) -> xr.Dataset:
    """Join studies that have the same periods, matching animals by id.

    Groups stay distinct. One that is in two studies with the same label and time is an error,
    since it would be counted twice or split.

    Args:
        studies: a list of studies, or the first of them.
        *more: the others.
    """
    given = [studies] if isinstance(studies, xr.Dataset) else list(studies)
    parts = [tables_of(study) for study in [*given, *more]]
    if not parts:
        raise DataError("Give at least one study to join.")
    _require_alike(parts)
    individuals = _joined_attributes([part.individuals for part in parts])
    groups = pd.concat([part.groups for part in parts], ignore_index=True)
    sizes = [len(part.groups) for part in parts]
    if {"time", "label"} <= set(groups):
        named = groups[["label", "time"]].assign(part=np.repeat(range(len(parts)), sizes))
        named = named.dropna().drop_duplicates()
        shared = named[named.duplicated(["label", "time"])]
        if len(shared):
            raise DataError(
                f"Group {shared['label'].iloc[0]!r} at {shared['time'].iloc[0]} is in more than "
                f"one study ({counted(len(shared), 'such group')}). Read the files together if "
                "they describe the same groups, or label the groups differently if not."
            )
    sources = [str(part.attrs["source"]) for part in parts if "source" in part.attrs]
    attrs: dict[str, Any] = {"source": ", ".join(dict.fromkeys(sources))} if sources else {}
    if all("rows_read" in part.attrs for part in parts):
        attrs["rows_read"] = sum(int(part.attrs["rows_read"]) for part in parts)
    attrs |= {name: p.attrs[name] for p in parts for name in p.attrs if name == "fixed_periods"}
    first_groups = np.cumsum([0, *sizes[:-1]])
    return replace(
        parts[0],
        individuals=individuals,
        groups=groups,
        individual=np.concatenate(
            [individuals.index.get_indexer(p.individuals.index)[p.individual] for p in parts]
        ),
        group=np.concatenate([p.group + n for p, n in zip(parts, first_groups, strict=True)]),
        key=np.concatenate([np.asarray(part.key) for part in parts]),
        has_groups=all(part.has_groups for part in parts),
        notes=tuple(note for part in parts for note in part.notes),
        attrs=attrs,
    ).build()


def _as_id(item: Any) -> str:
    return str(int(item)) if is_number(item) and float(item).is_integer() else str(item).strip()


def _within(labels: np.ndarray, start: Any, end: Any) -> np.ndarray:
    dated = labels.dtype.kind == "M"

    def bound(value: Any) -> Any:
        if value is None or not dated:
            return None if value is None else float(value)
        if not re.match(r"\d{4}($|-)", _as_id(value)):
            raise ValueError
        return _as_id(value)  # as text, a year or a day is included whole

    inside = np.zeros(len(labels), bool)
    try:
        inside[
            pd.Index(labels if dated else labels * 1.0).slice_indexer(bound(start), bound(end))
        ] = True
    except (TypeError, ValueError, KeyError):
        expected = "dates with the year first, such as '1995-06-01'" if dated else "numbers"
        raise DataError(f"start and end must be {expected}, not {start!r} and {end!r}.") from None
    return inside


def _matches(column: pd.Series, values: Any) -> np.ndarray:
    if callable(values):
        return np.asarray(values(column), bool)
    wanted = as_list(values)
    absent = [value for value in wanted if not column.isin([value]).any()]
    if absent:
        raise DataError(
            f"{column.name} is never {listing(absent)}; its values are "
            f"{listing(column.dropna().unique())}."
        )
    return column.isin(wanted).to_numpy()


def _restricted(
    tables: StudyTables, animals: np.ndarray, kept: np.ndarray, least: int
) -> StudyTables:
    slot = slots(animals, len(tables.individuals))
    kept = kept & (slot[tables.individual] >= 0)
    lost = len(kept) - int(kept.sum())
    rule = f", keeping animals seen in at least {least} periods" if least > 1 else ""
    message = (
        f"The study was restricted{rule}: {counted(lost, 'sighting')} and "
        f"{counted(len(slot) - len(animals), 'animal')} were left out."
    )

    def remaining(positions: np.ndarray | None) -> np.ndarray | None:
        return None if positions is None else slot[positions][slot[positions] >= 0]

    return replace(
        tables,
        individuals=tables.individuals.iloc[animals],
        individual=slot[tables.individual[kept]],
        group=tables.group[kept],
        key=np.asarray(tables.key)[kept],
        rows=remaining(tables.rows),
        columns=remaining(tables.columns),
        notes=tables.notes + ((Note("subset", lost, message),) if lost else ()),
    )


def _require_alike(parts: list[StudyTables]) -> None:
    if any(part.rows is not None for part in parts):
        raise DataError(
            "A study whose individuals and associates differ cannot be joined. Join first, then "
            "select."
        )
    times = [part.groups["time"].to_numpy() if "time" in part.groups else None for part in parts]
    if len({None if time is None else time.dtype.kind == "M" for time in times}) > 1:
        raise DataError("The studies must all have dates, all numeric times, or all no times.")
    rules = [PeriodRule.parse(p.period, p.origin, t) for p, t in zip(parts, times, strict=True)]
    if len({(rule.kind, rule.length, rule.anchor) for rule in rules}) > 1:
        raise DataError(
            f"The studies have different periods ({listing(rule.describe() for rule in rules)}). "
            "Make them the same with set_period."
        )


def _joined_attributes(frames: list[pd.DataFrame]) -> pd.DataFrame:
    stacked = pd.concat(frames)
    if stacked.shape[1] == 0:
        return pd.DataFrame(index=stacked.index.unique())
    by_id = stacked.groupby(level=0, sort=False)
    for name, distinct in by_id.nunique().items():
        if (distinct > 1).any():
            animal = distinct.idxmax()
            values = stacked.loc[animal, name].dropna().unique()
            raise DataError(f"The studies disagree on the {name} of {animal!r}: {listing(values)}.")
    return by_id.first()
