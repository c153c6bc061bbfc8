"""Decay models: sums of classes of associate, and the identification models built on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal, NamedTuple

import numpy as np

from .optimize import Objective

Values = dict[str, np.ndarray]
CLASSES = ("rapid", "permanent", "casual", "cyclical")

# Limits of mu times a lag, past which a class is as good as permanent, or as rapid.
_SLOWEST, _FASTEST = 1e-9, 25.0
_LEAST_SCALE = 1e-12


class Quantity(NamedTuple):
    """The values that an estimate can take; `kind` sets the scale of its interval."""

    kind: Literal["share", "rate", "size", "plain"]
    lowest: float
    highest: float
    unit: float = 1.0


SHARE = Quantity("share", 0.0, 1.0)
RATE = Quantity("rate", 0.0, np.inf)
TIME = Quantity("size", 0.0, np.inf)
SIZE = Quantity("size", 1.0, np.inf)


class Model(ABC):
    """A curve with working parameters `theta`, which are (problem, parameter) and lie in a box."""

    @property
    @abstractmethod
    def formula(self) -> str: ...

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The parameters that users see."""

    @property
    def smooth(self) -> bool:
        """Whether the curve is so smooth in log lag that starts can be tried on grouped lags."""
        return False

    def oscillates(self, lags: np.ndarray) -> bool:
        """Whether the curve both rises and falls, so that no one lag can stand for a bin."""
        return not self.smooth

    @abstractmethod
    def quantity(self, name: str) -> Quantity: ...

    @abstractmethod
    def bounds(self, lags: np.ndarray) -> np.ndarray:
        """The lowest and the highest theta."""

    @abstractmethod
    def starts(self, data: Objective) -> np.ndarray: ...

    @abstractmethod
    def curve(self, theta: np.ndarray, lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rates (problem, lag) and their derivatives (problem, parameter, lag)."""

    @abstractmethod
    def values(self, theta: np.ndarray) -> Values:
        """The parameters of `names`, and any that follow from them."""

    @abstractmethod
    def decays(self, theta: np.ndarray, data: Objective) -> list[tuple[float, np.ndarray]]:
        """Each rate of decay of one fit, with the derivative of theta by that rate's log."""


@dataclass(frozen=True)
class ClassModel(Model):
    """Whitehead's equation 6, divided by M if `scaled`.

    Theta holds the fraction that each class but the last takes of what is left, the log of each
    rate of decay or cycle's frequency, and the log of 1 / M.
    """

    classes: tuple[str, ...]
    scaled: bool

    @property
    def formula(self) -> str:
        return " + ".join(self.classes)

    @property
    def smooth(self) -> bool:
        return "cyclical" not in self.classes

    @property
    def labels(self) -> list[str]:
        """The classes, numbered where a kind is repeated."""
        return [
            f"{name}{self.classes[: place + 1].count(name)}"
            if self.classes.count(name) > 1
            else name
            for place, name in enumerate(self.classes)
        ]

    @property
    def names(self) -> list[str]:
        shares = [f"p_{label}" for label in self.labels[:-1]]
        return shares + [self._time_name(place) for place in self._timed] + ["M"] * self.scaled

    def quantity(self, name: str) -> Quantity:
        kinds = {"p": SHARE, "mu": RATE, "mortality": RATE, "T": TIME, "cycle": TIME}
        return kinds.get(name.partition("_")[0], SIZE)

    @property
    def _timed(self) -> list[int]:
        return [place for place, name in enumerate(self.classes) if name in ("casual", "cyclical")]

    def _time_name(self, place: int) -> str:
        return f"mu_{self.labels[place]}" if self.classes[place] == "casual" else "cycle"

    def bounds(self, lags: np.ndarray) -> np.ndarray:
        timed = {
            "casual": np.log([_SLOWEST / lags[-1], _FASTEST / lags[0]]),
            "cyclical": np.log([np.pi / (4 * lags[-1]), np.pi]),
        }
        limits = [(0.0, 1.0)] * (len(self.classes) - 1) + [
            timed[self.classes[i]] for i in self._timed
        ]
        return np.array(limits + [(np.log(_LEAST_SCALE), 0.0)] * self.scaled).reshape(-1, 2).T

    def starts(self, data: Objective) -> np.ndarray:
        """Equal shares, with rates of decay spread over the lags."""
        n, n_casual = len(self.classes), self.classes.count("casual")
        rates = np.log(np.geomspace(1.5 / data.lags[0], 0.2 / data.lags[-1], 5))
        cycles = [[value] for value in np.log(_frequencies(data))] if not self.smooth else [[]]
        level = np.log(max(data.repeats.sum() / data.potential.sum(), _LEAST_SCALE))
        starts = [
            [*(1 / np.arange(n, 1, -1)), *casual, *cycle, *[level] * self.scaled]
            for casual, cycle in product(combinations(rates, n_casual), cycles)
        ]
        return np.array(starts, float)

    def curve(self, theta: np.ndarray, lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        last = len(self.classes) - 1
        slopes = np.empty((*theta.shape, len(lags)))
        left = self._left(theta) * (np.exp(theta[:, -1:]) if self.scaled else 1)
        column = theta.shape[1] - self.scaled
        rate: np.ndarray | float = 0.0
        # From the last class back, `rate` is the curve of the classes that are left.
        for place in range(last, -1, -1):
            name, fraction = self.classes[place], theta[:, place, None] if place < last else 1.0
            own: np.ndarray | float = float(name == "permanent")
            if name in ("casual", "cyclical"):
                column -= 1
                phase = np.exp(theta[:, column, None]) * lags
                if name == "casual":
                    own = np.exp(-np.minimum(phase, 600))
                    change = own
                else:
                    own, change = (1 + np.cos(phase)) / 2, np.sin(phase) / 2
                slopes[:, column] = -left[:, place, None] * fraction * phase * change
            if place < last:
                slopes[:, place] = left[:, place, None] * (own - rate)
            rate = fraction * own + (1 - fraction) * rate
        rates = np.broadcast_to(left[:, :1] * rate, (len(theta), len(lags)))
        if self.scaled:
            slopes[:, -1] = rates
        return rates, slopes

    def decays(self, theta: np.ndarray, data: Objective) -> list[tuple[float, np.ndarray]]:
        return [
            (float(np.exp(theta[0, column])), np.eye(theta.shape[1])[column])
            for column, place in enumerate(self._timed, len(self.classes) - 1)
            if self.classes[place] == "casual"
        ]

    def _left(self, theta: np.ndarray) -> np.ndarray:
        """The share that the classes before each one have left."""
        left = np.ones((len(theta), len(self.classes)))
        np.cumprod(1 - theta[:, : len(self.classes) - 1], axis=1, out=left[:, 1:])
        return left

    def values(self, theta: np.ndarray) -> Values:
        last = len(self.classes) - 1
        shares, rates = self._left(theta), np.zeros((len(theta), last + 1))
        shares[:, :last] *= theta[:, :last]
        rates[:, self._timed] = np.exp(theta[:, last : last + len(self._timed)])
        casual = [place for place, name in enumerate(self.classes) if name == "casual"]
        fastest_first = np.argsort(-rates[:, casual], axis=1, kind="stable")
        for part in (shares, rates):
            part[:, casual] = np.take_along_axis(part[:, casual], fastest_first, axis=1)
        values = {f"p_{label}": shares[:, place] for place, label in enumerate(self.labels)}
        for place in self._timed:
            rate = rates[:, place]
            values[self._time_name(place)] = rate if place in casual else 2 * np.pi / rate
        return values | ({"M": np.exp(-theta[:, -1])} if self.scaled else {})


IDENTIFICATION = {
    "closed": (("permanent",), ("N",)),
    "emigration": (("casual",), ("N", "T_in")),
    "emigration + return": (("permanent", "casual"), ("N", "T_in", "T_out")),
    "emigration + return + mortality": (("casual", "casual"), ("N", "T_in", "T_out", "mortality")),
}


@dataclass(frozen=True)
class IdentificationModel(ClassModel):
    """The same curves, read as N animals in the area, which stay for T_in and leave for T_out."""

    name: str

    @classmethod
    def named(cls, name: str) -> "IdentificationModel":
        return cls(IDENTIFICATION[name][0], True, name)

    @property
    def formula(self) -> str:
        return self.name

    @property
    def names(self) -> list[str]:
        return list(IDENTIFICATION[self.name][1])

    def values(self, theta: np.ndarray) -> Values:
        parts = super().values(theta)
        values = {"N": parts["M"]}
        if self.classes == ("casual",):
            values["T_in"] = 1 / parts["mu_casual"]
        elif len(self.classes) == 2:
            if "permanent" in self.classes:
                present, turnover = parts["p_permanent"], parts["mu_casual"]
            else:
                present, turnover = parts["p_casual2"], parts["mu_casual1"] - parts["mu_casual2"]
                values["mortality"] = parts["mu_casual2"]
            with np.errstate(divide="ignore"):
                values["T_in"] = 1 / (turnover * (1 - present))
                values["T_out"] = 1 / (turnover * present)
                values["population"] = values["N"] / present
        return values


def _frequencies(data: Objective, most: int = 4) -> np.ndarray:
    """The strongest peaks of a periodogram of the rate's departures from its trend in log lag."""
    lags, repeats, potential = data.lags, data.repeats[0], data.potential[0]
    design = np.vander(np.log(lags), 3) * np.sqrt(potential)[:, None]
    target = repeats / np.sqrt(potential)
    residual = (target - design @ np.linalg.lstsq(design, target)[0]) * np.sqrt(potential)
    size = 16 * min(int(lags[-1]) + 1, 10**6)
    spectrum = np.fft.rfft(np.bincount(np.rint(lags).astype(int) % size, residual, size)).real
    padded = np.append(spectrum, -np.inf)
    peaks = 1 + np.flatnonzero((padded[1:-1] >= padded[:-2]) & (padded[1:-1] >= padded[2:]))
    strongest = peaks[np.argsort(-spectrum[peaks])[:most]]
    return np.append(2 * np.pi * strongest / size, np.pi / lags[-1])
