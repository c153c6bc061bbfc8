"""Whitehead (2008): Figures 1 and 2, Table 2, the two kinds of error, and the Appendix.

python -m validation.papers.whitehead2008_precision WHALES.csv

WHALES.csv is `data/real_data/Bot_LAR_data.csv` of the rCLIFII package.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import assocx as asx
from assocx.association.formulas import INDEX_TITLES
from assocx.inference.plotting import BLUE, GREY, ORANGE, PALETTE, axes_or_new
from validation.output import write_figure, write_table

SEED = 2008
METHODS = ("likelihood", "moments")
# S: G for r = 0.4, G for r = 0.8, and H.
TABLE_2 = {
    0.05: ("76.19", "711.11", "2000"),
    0.2: ("4.76", "44.44", "125"),
    0.8: ("0.30", "2.78", "7.8"),
    2.5: ("0.03", "0.28", "0.8"),
    10.0: ("0.002", "0.02", "0.05"),
}
WHALES = ["1", "3", "37", "45", "54", "102", "251", "409", "531", "824"]
# Bootstrap less binomial error: the mean, and the mean absolute difference.
DIFFERENCES = {
    "simple_ratio": (0.00025, 0.00052),
    "half_weight": (0.00164, 0.00181),
    "twice_weight": (-0.00055, 0.00073),
    "square_root": (0.00193, 0.00213),
}
# S, a mean that a beta distribution with that S can have, and the bias that the paper reports.
APPENDIX = [
    (0.25, 0.4, "about 0"),
    (0.5, 0.4, "about 0"),
    (1.0, 0.4, "slightly negative"),
    (2.0, 0.1, "-15"),
    (4.5, 0.03, "-23"),
]


def figure_1() -> None:
    figure, axes = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True, layout="constrained")
    index = np.linspace(1e-4, 1 - 1e-4, 400)
    for count, colour in zip((5, 15, 50, 150), PALETTE, strict=False):
        axes[0].plot(index, asx.power.index_error(index, count), color=colour, label=count)
        axes[1].plot(index, asx.power.index_error(index, count / index), color=colour, label=count)
    titles = {"d": "(a) Observations", "x": "(b) Observations together"}
    for ax, (symbol, title) in zip(axes, titles.items(), strict=True):
        axes_or_new(ax).set(xlabel="Association index", xlim=(0, 1), ylim=(0, 0.28))
        ax.set_title(f"{title}, {symbol}", loc="left", fontsize="medium")
        ax.legend(frameon=False, ncols=4, loc="upper center", columnspacing=1, handlelength=1.2)
    axes[0].set_ylabel("Standard error")
    write_figure("whitehead2008_figure1", figure)


def beta_counts(
    S: float, mean: float, n_pairs: int, mean_d: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """True indices, x and d of the paper's simulation, without the pairs whose d is 0."""
    precision = (1 - mean) / (mean * S**2) - 1
    d = rng.integers(0, 2 * mean_d, n_pairs, endpoint=True)
    d = d[d > 0]
    truth = rng.beta(mean * precision, (1 - mean) * precision, len(d))
    return truth, rng.binomial(d, truth), d


def figure_2(rng: np.random.Generator) -> None:
    figure, axes = plt.subplots(1, 3, figsize=(9, 3.3), sharey=True, layout="constrained")
    rows = []
    for ax, letter, mean_d in zip(axes, "abc", (5, 15, 45), strict=True):
        runs = []
        for sd in np.repeat([0.1, 0.2, 0.3, 0.4], 20):
            truth, x, d = beta_counts(sd / 0.4, 0.4, 45, mean_d, rng)
            fits = [asx.social_differentiation_from_counts(x, d, method) for method in METHODS]
            runs.append([np.corrcoef(truth, x / d)[0, 1], *(fit.params["r"] for fit in fits)])
        true_r, *estimates = np.transpose(runs)
        row = {"associations per pair": round(0.4 * mean_d)}
        ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        for method, r, style in zip(METHODS, estimates, [(BLUE, "o"), (ORANGE, "+")], strict=True):
            ax.plot(true_r, r, color=style[0], marker=style[1], ls="", mfc="none", label=method)
            row[f"{method}: bias"] = f"{np.mean(r - true_r):+.3f}"
            row[f"{method}: mean absolute error"] = f"{np.mean(abs(r - true_r)):.3f}"
        rows.append(row)
        axes_or_new(ax).set(xlabel="True correlation", xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
        title = f"({letter}) {round(0.4 * mean_d)} associations per pair"
        ax.set_title(title, loc="left", fontsize="medium")
    axes[0].set_ylabel("Estimated correlation")
    axes[2].legend(frameon=False, loc="upper left")
    write_figure("whitehead2008_figure2", figure)
    write_table("whitehead2008_figure2", pd.DataFrame(rows))


def table_2() -> pd.DataFrame:
    """Ours, to the digits that the paper prints."""
    rows = []
    for S, published in TABLE_2.items():
        ours = [*asx.power.associations_per_dyad(S, [0.4, 0.8])]
        ours.append(asx.power.associations_per_individual(S))
        row = {"S": f"{S:g}"}
        for name, value, text in zip(
            ["G, r = 0.4", "G, r = 0.8", "H"], ours, published, strict=True
        ):
            row[f"{name}: paper"] = text
            row[f"{name}: assocx"] = f"{value:.{len(text.partition('.')[2])}f}"
        rows.append(row)
    return pd.DataFrame(rows)


def error_agreement(whales: str, rng: np.random.Generator) -> pd.DataFrame:
    study = asx.read_sightings(whales, layout="individual_by_period")
    study = study.sel(individual=WHALES, associate=WHALES)
    rows = []
    for name, published in DIFFERENCES.items():
        index = asx.association_index(study, name)
        difference = index.bootstrap(1000, rng).bse - index.bse
        rows.append(
            {
                "index": INDEX_TITLES[name],
                "mean: paper": f"{published[0]:.5f}",
                "mean: assocx": f"{difference.mean():.5f}",
                "mean absolute: paper": f"{published[1]:.5f}",
                "mean absolute: assocx": f"{abs(difference).mean():.5f}",
            }
        )
    return pd.DataFrame(rows)


def appendix(rng: np.random.Generator, runs: int = 400) -> pd.DataFrame:
    rows = []
    for S, mean, published in APPENDIX:
        found = []
        for _ in range(runs):
            truth, x, d = beta_counts(S, mean, 1770, 15, rng)
            result = asx.social_differentiation_from_counts(x, d)
            for method in METHODS:
                fit = result.with_method(method)
                lower, upper = fit.conf_int().loc["S"]
                found.append(
                    [fit.params["S"] / S - 1, lower <= truth.std() / truth.mean() <= upper]
                )
        row = {"S": f"{S:g}", "mean": f"{mean:g}", "bias: paper": published}
        means = 100 * np.reshape(found, (runs, 2, 2)).mean(axis=0)
        row |= {
            f"bias: {name}": f"{value:+.1f}"
            for name, value in zip(METHODS, means[:, 0], strict=True)
        }
        row |= {
            f"covered: {name}": f"{value:.1f}"
            for name, value in zip(METHODS, means[:, 1], strict=True)
        }
        rows.append(row)
    return pd.DataFrame(rows)


def main(whales: str) -> None:
    first, second, third = np.random.default_rng(SEED).spawn(3)
    figure_1()
    figure_2(first)
    write_table("whitehead2008_table2", table_2())
    write_table("whitehead2008_errors", error_agreement(whales, second))
    write_table("whitehead2008_appendix", appendix(third))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
