"""Build the Dataset from plain tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from ..errors import DataError, listing
from .limits import MAX_SIGHTINGS
from .notes import Note, encode_notes
from .ordering import Arrangement, arrange, time_order
from .periods import TIME, PeriodRule
from .sightings import Sightings, renumber_runs
from .views import DIMENSIONS, deferred_text, lazy_view

GROUP_PREFIX = "group_"
_FEW_LABELS = 10_000
# The table is held as coordinates, which xarray's arithmetic and `where` leave alone.
TABLE = {
    "sighting_individual": "sighting_row",
    "sighting_group": "sighting_row",
    "sighting_is_key": "sighting_row",
    "group_period": "group_row",
}
RESERVED = frozenset(
    [*TABLE, *TABLE.values(), *DIMENSIONS, *DIMENSIONS["associated"], "group_time", "group_label"]
    + [f"{dimension}_key" for dimension in DIMENSIONS["associated"]]
)


@dataclass(frozen=True, eq=False)
class StudyTables:
    """All that a study holds, as plain tables. `build` and `tables_of` are each other's inverse.

    Attributes:
        individuals: a row an animal, indexed by id, with its attributes.
        groups: a row a group, with `time` and `label` where known, and its attributes. Times
            are numbers, or local datetimes without a zone.
        individual: for each sighting, a position in `individuals`.
        group: for each sighting, a position in `groups`.
        key: for each sighting, whether the animal was a key individual; by default all were.
        has_groups: False where the groups are only pairs and lone animals.
        rows: the positions that form the `individual` dimension; by default all.
        columns: the same for the `associate` dimension.
        attrs: further text or numbers for the Dataset's attributes, such as `source`.
    """

    individuals: pd.DataFrame
    groups: pd.DataFrame
    individual: np.ndarray
    group: np.ndarray
    key: np.ndarray | None = None
    period: Any = None
    origin: Any = None
    has_groups: bool = True
    rows: np.ndarray | None = None
    columns: np.ndarray | None = None
    notes: tuple[Note, ...] = ()
    attrs: dict[str, Any] = field(default_factory=dict)

    def build(self, arranged: Arrangement | None = None) -> xr.Dataset:
        """The study. Repeated sightings are merged, and groups without members are left out.

        Args:
            arranged: what `arrangement` gives for these tables, if it is at hand.
        """
        self._check()
        times = _times(self.groups)
        rule = PeriodRule.parse(self.period, self.origin, times)
        if arranged is None:
            group, individual = self.group.astype(np.int32), self.individual.astype(np.int32)
            arranged = arrangement(self.groups, group, individual, self.key)
        used = arranged.used
        times = None if times is None else times.take(used)
        whole = self._sightings(arranged, times, rule)
        coords: dict[str, Any] = {
            "individual": pd.Index(whole.ids, dtype=object),
            "associate": pd.Index(whole.ids, dtype=object),
            "period": whole.period_labels,
            "individual_key": ("individual", whole.rows.copy()),
            "associate_key": ("associate", whole.rows.copy()),
            "period_key": ("period", whole.period_row.copy()),
        }
        for (name, dimension), values in zip(TABLE.items(), table_arrays(whole), strict=True):
            coords[name] = (dimension, _read_only(values))
        if times is not None:
            coords["group_time"] = ("group_row", times)
        if "label" in self.groups:
            coords["group_label"] = _labels(self.groups["label"], used)
        for name, column in self.groups.items():
            if name not in ("time", "label"):
                free = _free_name(f"{GROUP_PREFIX}{name}", coords)
                coords[free] = _by_group(column, used)
        attributes: dict[str, Any] = {}
        rows = slice(None) if self.rows is None else self.rows
        for name, column in self.individuals.iloc[rows].items():
            attributes[_free_name(str(name), coords | attributes)] = ("individual", _plain(column))
        attrs = self.attrs | {
            "period": rule.period,
            "origin": rule.origin,
            "records": "groups" if self.has_groups else "pairs",
            "notes": encode_notes(self.notes),
        }
        study = xr.Dataset({name: lazy_view(whole, name) for name in DIMENSIONS}, coords, attrs)
        selection = {"individual": self.rows, "associate": self.columns}
        selection = {name: part for name, part in selection.items() if part is not None}
        study = study.isel(selection) if selection else study
        return study.assign_coords(attributes) if attributes else study

    def _check(self) -> None:
        if len(self.individual) == 0:
            raise DataError("There are no sightings to build a study from.")
        if len(self.individual) > MAX_SIGHTINGS:
            raise DataError(
                f"There are {len(self.individual):,} sightings; the limit is {MAX_SIGHTINGS:,}."
            )
        ids = self.individuals.index
        if ids.inferred_type != "string" or ids.hasnans:
            raise DataError("Ids must be text.")
        if not ids.is_unique:
            raise DataError(f"These ids are repeated: {listing(ids[ids.duplicated()].unique())}.")
        lengths = {
            len(part) for part in (self.individual, self.group, self.key) if part is not None
        }
        if len(lengths) > 1:
            raise DataError("The columns of the table of sightings differ in length.")
        require_positions(self.individual, len(ids), "individual")
        require_positions(self.group, len(self.groups), "group")
        for part in (self.rows, self.columns):
            if part is not None:
                require_positions(part, len(ids), "selection of animals")

    def _sightings(
        self, members: Arrangement, times: np.ndarray | None, rule: PeriodRule
    ) -> Sightings:
        used = members.used
        by_group = rule.kind == "group"
        if times is None or by_group:
            step, group_period = renumber_runs(np.arange(1, len(used) + 1))
        else:
            distinct, position = renumber_runs(times)
            step, period = renumber_runs(rule.steps(distinct))
            group_period = period.take(position)
        everyone = np.arange(len(self.individuals), dtype=np.int32)
        return Sightings(
            ids=self.individuals.index.to_numpy(object),
            rows=everyone,
            columns=everyone,
            individual=members.individual,
            group=members.group,
            key=members.key,
            group_period=group_period,
            group_row=np.arange(len(used), dtype=np.int32),
            period_row=np.arange(len(step)),
            period_labels=rule.starts(step),
            step=step,
            rule=rule,
            has_groups=self.has_groups,
        )


def build_study(
    ids: Sequence[str] | np.ndarray | pd.Index,
    individual: ArrayLike,
    group: ArrayLike,
    group_time: ArrayLike | None = None,
    notes: Iterable[Note] = (),
    **fields: Any,
) -> xr.Dataset:
    """A study without attributes, from positions. `fields` are those of `StudyTables`."""
    group = np.asarray(group)
    if group_time is None:
        groups = pd.DataFrame(index=range(group.max(initial=-1) + 1))
    else:
        groups = pd.DataFrame({"time": np.asarray(group_time)})
    individuals = pd.DataFrame(index=pd.Index(ids, dtype=object))
    return StudyTables(
        individuals, groups, np.asarray(individual), group, notes=tuple(notes), **fields
    ).build()


def arrangement(
    groups: pd.DataFrame, group: np.ndarray, individual: np.ndarray, key: np.ndarray | None
) -> Arrangement:
    times = _times(groups)
    order = np.arange(len(groups)) if times is None else time_order(times)
    return arrange(order, group, individual, key)


def table_arrays(sightings: Sightings) -> tuple[np.ndarray, ...]:
    """The arrays that the Dataset holds, in the order of TABLE."""
    return sightings.individual, sightings.group, sightings.key, sightings.group_period


def require_positions(values: np.ndarray, size: int, what: str) -> None:
    """Kernels do not check their indices, so nothing else may reach them."""
    if values.dtype.kind not in "iu" or (
        len(values) and not 0 <= values.min() <= values.max() < size
    ):
        raise DataError(f"The study's table is damaged: its {what} is out of range.")


def _times(groups: pd.DataFrame) -> np.ndarray | None:
    if "time" not in groups:
        return None
    column = groups["time"]
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
    times = column.to_numpy()
    if times.dtype.kind not in "Miuf" or not np.isfinite(times).all():
        raise DataError("Every group's time must be a date or a finite number.")
    return times.astype(TIME, copy=False) if times.dtype.kind == "M" else times


def _read_only(values: np.ndarray) -> np.ndarray:
    view = values.view()
    view.flags.writeable = False
    return view


def _labels(column: pd.Series, used: np.ndarray) -> xr.Variable:
    if (
        len(used) > _FEW_LABELS
        and isinstance(column.dtype, pd.ArrowDtype)
        and column.dtype.kind == "U"
    ):
        return deferred_text("group_row", column.array, used)
    return _by_group(column, used)


def _by_group(column: pd.Series, used: np.ndarray) -> xr.Variable:
    if isinstance(column.dtype, pd.CategoricalDtype) and not column.hasnans:
        values = _plain(column.cat.categories.to_series())[column.array.codes[used]]
    else:
        values = _plain(column)[used]
    # Without fastpath, xarray copies all text to see whether it is a date.
    return xr.Variable("group_row", values, fastpath=values.dtype == object)


def _plain(column: pd.Series) -> np.ndarray:
    """An attribute as numbers, truth values, datetimes or text, with None for missing text."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM":
        return column.to_numpy(TIME if column.dtype.kind == "M" else None)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    missing = column.isna().to_numpy()
    kind = pd.api.types.infer_dtype(column)
    if kind in ("integer", "boolean") and not missing.any():
        return column.to_numpy(np.int64 if kind == "integer" else bool)
    if kind in ("integer", "boolean", "floating", "mixed-integer-float"):
        return column.to_numpy(float, na_value=np.nan)
    if kind in ("date", "datetime"):
        return _plain(pd.to_datetime(column))
    text = (column if kind == "string" else column.astype(str)).to_numpy(object, copy=True)
    text[missing] = None
    return text


def _free_name(name: str, taken: dict[str, Any]) -> str:
    while name in RESERVED or name in taken:
        name += "_attribute"
    return name
