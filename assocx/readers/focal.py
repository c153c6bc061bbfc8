"""Tables that speak of a focal animal, though the options do not."""

import numpy as np
import pyarrow.compute as pc

from ..errors import counted
from ..inference.arguments import as_list
from .cells import Coded, parse_flags
from .reading import Reading
from .roles import all_matching, named, with_endings
from .table import Table

_FOCAL = with_endings("focal isfocal", "id name animal individual ind subject animalid")
_EFFECT = "the data were read as if every animal's associates had been recorded"


def check_unread_focals(
    table: Table, ids: Coded, row: np.ndarray, group: np.ndarray, reading: Reading
) -> None:
    """A column of focal animals must not be passed over, least of all if only it names them."""
    options = reading.options
    given = (options.individual, options.group, options.group_attributes, options.attributes)
    names = [n for x in given if isinstance(x, str | list | tuple) for n in as_list(x)]
    taken = all_matching(table, [name for name in names if isinstance(name, str)])
    for column in named(table, _FOCAL) if options.key is None else []:
        cells, header = table.text(column), table.headers[column]
        an_animal = options.layout == "gbi" and header in ids.distinct
        if column in taken or an_animal or cells.missing.all():
            continue
        known = pc.index_in(cells.values, ids.values).fill_null(-1).to_numpy()
        flags = bool((parse_flags(cells) >= 0).all())
        if flags and options.layout != "long" and (known < 0).all():
            continue  # it says which groups were focal follows, not of whom
        advice = f"Give key={header!r} for focal data, or key='none' to ignore the column."
        if not (flags and options.layout == "long"):
            said = ~cells.missing[row]
            focal = cells.spread(known, -1)[row]
            packed = group.astype(np.int64) << 32
            lost = said & ~np.isin(packed + focal + 1, packed + ids.codes + 1)
            if lost.any():
                n = len(np.unique(group[lost]))
                reading.fail(
                    "unread_focal",
                    n,
                    f"Column {table.name(column)} names an animal that would be left out of "
                    f"{counted(n, 'group')}, such as {cells.at(row[lost][0])!r} "
                    f"({table.where(row[lost])}). {advice}",
                )
                continue
        message = f"Column {table.name(column)} was not taken as the key, so {_EFFECT}. {advice}"
        reading.doubt("unread_focal", len(table), message)


def note_focal_pairs(table: Table, first: int, reading: Reading) -> None:
    options = reading.options
    if not options.focal and options.individual is None and first in named(table, _FOCAL):
        reading.doubt(
            "unread_focal",
            len(table),
            f"The first animal is headed {table.name(first)}, but {_EFFECT}. Give focal=True if "
            f"only its associates were, or individual={table.headers[first]!r} if the reading is "
            "right.",
        )
