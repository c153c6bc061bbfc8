"""Matrices that a result hands out and also goes on reading."""

from typing import Any

import xarray as xr


def read_only(matrix: xr.DataArray) -> xr.DataArray:
    matrix.values.flags.writeable = False
    return matrix


class ReadOnlyMatrices:
    """Keeps a result's matrices read-only through pickling and copying, which drop the flag."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = read_only(value) if isinstance(value, xr.DataArray) else value
