"""Run a test twice: on all the sightings, and on those far enough apart."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, NotEstimableError
from ..inference.arguments import as_int
from ..inference.pvalues import Tail, monte_carlo_pvalue
from ..inference.seeds import Rng, spawn_seeds
from ..inference.tasks import batches, run_tasks
from .design import Design, NullModel, spacing_argument, states
from .samplers import Chain, Shuffle
from .spacing import Spacing
from .statistics import Measure, as_reported

MAX_PERMUTATIONS = 10_000_000
_USUAL, _FEWEST = 999, 199
# In units of `cost`, about a nanosecond each.
_COST_A_TASK, _LEAST_COST_A_TASK, _COST_A_RUN = 1e8, 5e6, 3e10
_COST_A_TRIAL = 3


@dataclass(frozen=True, eq=False)
class Run:
    model: NullModel
    statistic: pd.Series
    null: pd.DataFrame
    pvalues: pd.Series


@dataclass(frozen=True, eq=False)
class Runs:
    """`spaced` is None if it could not be run, and then `obstacle` says why."""

    design: Design
    spacing: Spacing
    classical: Run | None
    spaced: Run | None
    obstacle: str
    permutable: bool
    asked: int | None  # the user's spacing
    seed: np.random.SeedSequence


def permutation_count(n_permutations: Any) -> int | None:
    if n_permutations is None:
        return None
    n = as_int(n_permutations, "n_permutations")
    if n > MAX_PERMUTATIONS:
        raise DataError(f"n_permutations must be at most {MAX_PERMUTATIONS:,}, not {n:,}.")
    return n


def state_batches(seed: Any, n: int, cost: float) -> list[np.ndarray]:
    """The states of `n` draws as tasks: short enough for Ctrl-C, and enough of them to share."""
    every = states(seed, n)
    size = np.clip(n * cost / 32, _LEAST_COST_A_TASK, _COST_A_TASK) / cost
    return [every[batch.start : batch.stop] for batch in batches(n, size)]


def cost_of_draw(model: NullModel) -> float:
    return _COST_A_TRIAL * model.sampler.cost


def _measure_draws(sampler: Shuffle | Chain, measure: Measure, batch: np.ndarray) -> np.ndarray:
    return np.array([measure(sampler.draw(state)) for state in batch])


@dataclass(frozen=True, eq=False)
class Tester:
    """What a test measures, and how often."""

    measure_of: Callable[[NullModel], Measure]
    tails: dict[str, Tail]
    n_permutations: int | None
    executor: Executor | None

    def run(self, model: NullModel, rng: np.random.Generator) -> Run:
        measure = self.measure_of(model)
        observed = measure(model.observed.individual.astype(np.uint32))
        cost = measure.cost + cost_of_draw(model)
        affordable = 100 * int(_COST_A_RUN / cost / 100) - 1
        n = self.n_permutations or int(np.clip(affordable, _FEWEST, _USUAL))
        task = partial(_measure_draws, model.sampler, measure)
        null = np.concatenate(
            run_tasks(task, state_batches(rng, n, cost), self.executor, "Permutations")
        )
        pvalues = [
            float(monte_carlo_pvalue(value, draws, tail))
            for value, draws, tail in zip(observed, null.T, self.tails.values(), strict=True)
        ]
        names = pd.Index(list(self.tails))
        observed, null = (as_reported(values, list(names)) for values in (observed, null))
        return Run(
            model,
            pd.Series(observed, names),
            pd.DataFrame(null, columns=names),
            pd.Series(pvalues, names),
        )

    def run_both(
        self, design: Design, spacing: Any, classical: bool, rng: Rng, stretch: int = 1
    ) -> Runs:
        """`stretch` multiplies an automatic spacing, as far as the study's length allows."""
        asked = spacing_argument(spacing)
        *seeds, spare = spawn_seeds(rng, 4)
        for_spacing, for_classical, for_spaced = map(np.random.default_rng, seeds)
        chosen = design.spacing(asked, for_spacing, stretch)
        runs = partial(Runs, design, chosen, asked=asked, seed=spare)
        same = chosen.periods is not None and design.is_classical(asked, chosen.periods)
        spaced, obstacle = None, chosen.reason
        if chosen.periods is not None and not same:
            try:
                spaced = design.spaced_model(design.spaced(chosen.periods), for_spaced)
            except NotEstimableError:
                apart = design.windows.rule.duration(chosen.periods)
                obstacle = f"No permutation exists among the sightings that are {apart} apart."
        whole = None
        if classical or spaced is None:
            try:
                model = design.classical_model(for_classical)
            except NotEstimableError as error:
                return runs(None, None, str(error), False)
            whole = self.run(model, for_classical) if classical or same else None
        if spaced is None:
            return runs(whole, whole if same else None, obstacle, True)
        return runs(whole, self.run(spaced, for_spaced), "", True)
