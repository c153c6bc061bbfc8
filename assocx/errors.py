"""What assocx raises and warns of."""

from collections.abc import Iterable


class DataError(ValueError):
    """Input that cannot be used. The message names the cause and the way out."""


class NotEstimableError(DataError):
    """The data are sound, but cannot support the analysis that was asked for."""


class DataWarning(UserWarning):
    """Something in the input was left out, or looks wrong."""


class FitWarning(UserWarning):
    """An estimate did not converge, lies on a boundary or is not identified."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    everything = list(items)
    shown = ", ".join(
        repr(str(item)) if isinstance(item, str) else str(item) for item in everything[:most]
    )
    return shown + (f" and {len(everything) - most:,} more" if len(everything) > most else "")


def counted(number: float, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,g} {noun}" if number == 1 else f"{number:,} {noun}s"
