"""A trait against a network measure, by double permutation."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..association.formulas import ratio
from ..errors import NotEstimableError, counted
from ..inference.arguments import as_choice, as_int
from ..inference.plotting import BLUE, GREY, axes_or_new, literal
from ..inference.pvalues import monte_carlo_pvalue
from ..inference.results import Estimates, Facts
from ..inference.seeds import Rng, as_generator
from ..permutation.design import design_of
from .attributes import as_numbers, attribute_of, classes_of, is_quantity
from .centrality import MEASURES, require_measurable
from .graph import Network, network_of
from .intervals import t_limits
from .null import permuted_measures
from .relabelling import relabelling_test

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEAST_ANIMALS = 5
_MOST_CLASSES = 30


@dataclass(frozen=True, eq=False, repr=False)
class TraitTestResults(Estimates):
    """How a trait bears on a measure, once the pattern of sampling is allowed for.

    Attributes:
        params: the slope of the adjusted measure on a number, or each class's difference from
            the first.
        bse: their standard errors, which let animals differ in variance and close associates
            covary.
        statistic: a chi-square-like score of the trait as a whole.
        pvalue: from shuffling the trait among the animals.
        null: the statistic in each shuffle.
        animals: each animal's `trait`, and its `observed`, `expected` and `adjusted` measure.
    """

    params: pd.Series
    bse: pd.Series
    statistic: float
    pvalue: float
    null: np.ndarray
    animals: pd.DataFrame
    trait: str
    measure: str
    scheme: str
    n_left_out: int
    _df: np.ndarray

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Limits for the effects on the adjusted measure, at this study's amount of sampling.

        Args:
            alpha: 0.05 gives 95% limits.
        """
        return t_limits(self.params, self.bse, self._df, alpha)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        ax = axes_or_new(ax, (5.2, 4))
        trait, adjusted = self.animals["trait"], self.animals["adjusted"].to_numpy()
        if is_quantity(trait):
            x = as_numbers(trait)
            line = adjusted.mean() + self.params.iloc[0] * (x - x.mean())
            ends = [x.argmin(), x.argmax()]
            ax.plot(trait.iloc[ends], line[ends], color=GREY)
            ax.scatter(trait, adjusted, 16, BLUE, alpha=0.7)
        else:
            codes, classes = classes_of(trait)
            places = np.arange(len(classes))
            means = np.bincount(codes, adjusted) / np.bincount(codes)
            ax.hlines(means, places - 0.3, places + 0.3, color=GREY)
            jitter = np.random.default_rng(0).uniform(-0.18, 0.18, len(codes))
            ax.scatter(codes + jitter, adjusted, 16, BLUE, alpha=0.7)
            ax.set_xticks(places, [literal(name) for name in classes])
        words = self.measure.replace("_", " ").capitalize()
        ax.set(xlabel=literal(self.trait), ylabel=f"{words} beyond that expected")
        return ax

    def _title(self) -> str:
        return "Trait against a network measure (double permutation)"

    def _facts(self) -> Facts:
        return {
            "Trait": self.trait,
            "Measure": self.measure,
            "Animals": len(self.animals),
            "Scheme": self.scheme,
            "Permutations": len(self.null),
            "P-value": self.pvalue,
        }

    def _notes(self) -> list[str]:
        notes = [
            "Each animal's measure is taken less its median in permuted sightings. If whole "
            "units or clans share the trait, the evidence is only as good as their number."
        ]
        if self.n_left_out:
            lacking = counted(self.n_left_out, "animal")
            notes.append(f"Left out, lacking the trait or the measure: {lacking}.")
        return notes


def trait_test(
    index: Any,
    trait: Any,
    measure: str = "strength",
    *,
    n_permutations: int = 999,
    n_null: int = 199,
    scheme: str = "auto",
    strata: Any = None,
    rng: Rng = None,
    executor: Executor | None = None,
) -> TraitTestResults:
    """Test whether a trait predicts a network measure, by double permutation.

    Permuting the sightings shows what each animal's measure would be from when and how often it
    was seen alone. Shuffling the trait among the animals then tests what is left.

    Args:
        index: a result of `association_index`, or a study.
        trait: the name of an attribute, or values labelled with ids. Numbers and dates are
            fitted with a slope, and anything else as classes.
        measure: one of those of `network_measures`.
        n_permutations: how many times to shuffle the trait.
        n_null: how many times to permute the sightings.
        scheme: as in `preference_test`.
        strata: as in `preference_test`, such as the place of each group.
        rng: a seed or generator.
        executor: where to run the permutations; by default on threads.
    """
    measure, generator = as_choice(measure, "measure", MEASURES), as_generator(rng)
    n_permutations, n_null = as_int(n_permutations, "n_permutations"), as_int(n_null, "n_null")
    network = network_of(index)
    source = network.require_source("Double permutation")
    require_measurable(network, measure)
    values = attribute_of(network.attributes, trait).infer_objects()
    _regressors(values.dropna())  # so that a mistake shows before the long part
    model = design_of(source.study, scheme, strata).classical_model(generator)
    if measure == "group_size":
        model.observed.require_groups("Group size")
    observed, null = permuted_measures(source, [measure], model, n_null, generator, executor)
    expected = pd.DataFrame(null[:, 0], columns=network.ids).median()
    animals = pd.DataFrame({"trait": values, "observed": observed[0], "expected": expected})
    animals = animals.assign(adjusted=animals["observed"] - expected).dropna()

    x, terms = _regressors(animals["trait"].rename(values.name))
    y = animals["adjusted"].to_numpy() - animals["adjusted"].mean()
    if np.abs(y).max() <= 1e-10 * animals["observed"].abs().max():
        raise NotEstimableError(
            f"The permutations ({model.scheme}) keep every animal's {measure} as it is, so nothing "
            "is left to test. Choose another measure or scheme."
        )
    circles = _circles(network, network.ids.get_indexer(animals.index))
    work = 10 * x.size + circles.nnz * x.shape[1] / 8
    statistic, draws = relabelling_test(
        partial(_scores, x, y, circles), len(y), n_permutations, work, generator, executor
    )
    params, errors, df = _effects(x, y, circles)
    return TraitTestResults(
        params=pd.Series(params, terms),
        bse=pd.Series(errors, terms),
        statistic=float(statistic),
        pvalue=float(monte_carlo_pvalue(statistic, draws, "upper")),
        null=draws,
        animals=animals,
        trait=str(values.name),
        measure=measure,
        scheme=model.scheme,
        n_left_out=len(network.ids) - len(animals),
        _df=df,
    )


def _regressors(trait: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Centred columns: the number itself, or one for each class but the first."""
    if len(trait) < _LEAST_ANIMALS or trait.nunique() < 2:
        raise NotEstimableError(
            f"{trait.name} must vary among at least {_LEAST_ANIMALS} animals that have the "
            f"measure, and it has {counted(trait.nunique(), 'value')} among {len(trait)}."
        )
    if is_quantity(trait):
        x, terms = as_numbers(trait)[:, None], [str(trait.name)]
    else:
        codes, classes = classes_of(trait)
        if len(classes) > min(_MOST_CLASSES, len(trait) / 2):
            raise NotEstimableError(
                f"{trait.name} has {len(classes):,} classes among {len(trait):,} animals: too many "
                "to compare. If it is a number or a date, convert it from text first."
            )
        x = (codes[:, None] == np.arange(1, len(classes))).astype(float)
        terms = [f"{name} - {classes[0]}" for name in classes[1:]]
    return x - x.mean(axis=0), terms


def _circles(network: Network, animals: np.ndarray) -> sparse.csr_array:
    """A column an animal, such that animals with the same close associates have like columns.

    Their products are the working correlations between animals, scaled so that sums of centred,
    independent terms keep their variance.
    """
    ties, n = network.symmetric[animals][:, animals], len(animals)
    closest = ties.max(axis=1).toarray().ravel()
    circles = ties + sparse.diags_array(np.where(closest > 0, closest, 1))
    circles = circles @ sparse.diags_array(circles.power(2).sum(axis=0) ** -0.5)
    kept = (n - np.square(circles.sum(axis=1)).sum() / n) / (n - 1)
    return (circles / np.sqrt(kept)).tocsr() if kept > 1e-9 else sparse.eye_array(n, format="csr")


def _scores(
    x: np.ndarray, y: np.ndarray, circles: sparse.csr_array, orders: np.ndarray
) -> np.ndarray:
    """Studentized, since animals differ in variance and close associates covary."""
    terms = x[orders.T] * y[:, None, None]  # animal, draw, term
    total = terms.sum(axis=0)
    pooled = (circles @ (terms - total / len(y)).reshape(len(y), -1)).reshape(terms.shape)
    variance = pooled.transpose(1, 2, 0) @ pooled.transpose(1, 0, 2)
    # A perfect fit has no variance left, and must count as the most extreme.
    variance += 1e-12 * np.square(terms).sum(axis=(0, 2))[:, None, None] * np.eye(x.shape[1])
    return np.einsum("di,dij,dj->d", total, np.linalg.pinv(variance, hermitian=True), total)


def _effects(x: np.ndarray, y: np.ndarray, circles: sparse.csr_array) -> tuple[np.ndarray, ...]:
    """Least squares with HC2 errors, enlarged where close associates' residuals are alike."""
    influence = np.linalg.pinv(x)
    params = influence @ y
    free = 1 - 1 / len(y) - (x * influence.T).sum(axis=1)
    alone = free < 1e-9
    terms = influence * (y - x @ params) / np.sqrt(np.where(alone, np.inf, free))
    own = np.square(terms).sum(axis=1)
    own[(np.abs(influence[:, alone]) > 1e-9).any(axis=1)] = np.nan
    inflation = np.maximum(1, ratio(np.square(circles @ terms.T).sum(axis=0), own))
    n_effective = (influence**2).sum(axis=1) ** 2 / (influence**4).sum(axis=1) / inflation
    return params, np.sqrt(own * inflation), np.maximum(n_effective - 1, 1)
