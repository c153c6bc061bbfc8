"""Whitehead (1995): the worked example of Appendix A, Table 1, and Figures 1 and 4.

python -m validation.papers.whitehead1995
"""

import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr

import assocx as asx
from assocx.inference.seeds import spawn_seeds
from assocx.simulate import whitehead_1995
from validation.output import write_figure, write_table

SEED = 1995
RUNS = 200
BINS = [[1], [2, 3], [7, 8, 9], [10], [11, 12, 13], list(range(17, 24))]
INTERMEDIATE_BINS = [[1], [2, 3], [7, 8, 9, 10, 11]]


def _counts(text: str) -> dict[str, tuple[int, ...]]:
    """From "key:repeats/potential" items."""
    items = (item.split(":") for item in text.split())
    return {key: tuple(map(int, value.split("/"))) for key, value in items}


# Tables 3 and 4 at lags 3 and 23, and Table 6 at lags 3 and 9, summed by key individual.
TABLE_3 = _counts("a:0/1 c:2/5 d:0/7 e:2/5 f:0/1 g:2/2 h:1/2 i:1/1 j:0/4 m:1/1 o:1/2")
TABLE_4 = _counts("a:0/1 b:0/1 d:0/3 e:1/3 f:0/3 g:1/3")
TABLE_6_LAG_3 = _counts("a:0/1 c:1/2 d:0/4 e:2/4 f:0/1 g:1/1 h:1/1 i:1/1")
TABLE_6_LAG_9 = _counts("e:0/1 h:0/1 j:0/1 m:2/2 o:2/2")
TABLE_5 = _counts(
    "1:86/158 2:36/91 3:10/31 7:4/28 8:14/70 9:26/106 10:28/142 11:24/111 12:16/67 13:6/30 "
    "17:4/18 18:8/29 19:8/48 20:6/62 21:0/48 22:2/33 23:2/14"
)
TABLE_7 = _counts("1:28/54 2:14/36 3:6/15 7:0/1 8:4/6 9:4/7 10:4/11 11:0/4")
BY_KEY = {
    "Table 3": (asx.lagged_association_rate, 3, TABLE_3),
    "Table 4": (asx.lagged_association_rate, 23, TABLE_4),
    "Table 6, lag 3": (asx.intermediate_association_rate, 3, TABLE_6_LAG_3),
    "Table 6, lag 9": (asx.intermediate_association_rate, 9, TABLE_6_LAG_9),
}
# Society: the model, and for each parameter the paper's theoretical value, mean and SD.
TABLE_1 = {
    "a": (2, {"mu_casual": (0.1, 0.097, 0.010)}),
    "b": (2, {"mu_casual": (0.0002, 0.00017, 0.00004)}),
    "c": (3, {"p_permanent": (0.05, 0.050, 0.005), "mu_casual": (0.1, 0.094, 0.010)}),
    "d": (3, {"p_permanent": (0.349, 0.343, 0.035), "mu_casual": (0.1, 0.094, 0.029)}),
    "e": (
        4,
        {
            "p_casual2": (0.349, 0.350, 0.023),
            "mu_casual1": (0.4, 0.530, 0.116),
            "mu_casual2": (0.002, 0.0018, 0.0003),
        },
    ),
}


def roosting_birds() -> xr.Dataset:
    path = Path(__file__).with_name("roosting-birds.csv")
    return asx.read_sightings(path, individual="bird", group="roost", time="day")


def counts_by_lag(rate: "asx.lagged.LaggedRate") -> dict[str, tuple[int, ...]]:
    return {str(lag): (repeats, potential) for lag, repeats, potential in rate.counts.itertuples()}


def counts_by_key(study: xr.Dataset, estimator: object, lag: int) -> dict[str, tuple[int, ...]]:
    found = {}
    for bird in sorted(study["individual"].values):
        try:
            with warnings.catch_warnings(action="ignore", category=asx.DataWarning):
                counts = counts_by_lag(estimator(study.sel(individual=[bird])))
        except asx.NotEstimableError:  # this bird was never seen again
            continue
        if str(lag) in counts:
            found[bird] = counts[str(lag)]
    return found


def side_by_side(published: dict, ours: dict, name: str) -> pd.DataFrame:
    rows = {"paper": published, "assocx": ours}
    cells = {
        row: {key: "{}/{}".format(*pair) for key, pair in pairs.items()}
        for row, pairs in rows.items()
    }
    return pd.DataFrame(cells).T.rename_axis(name)


def appendix_a() -> None:
    study = roosting_birds()
    rate = asx.lagged_association_rate(study, bins=BINS, potential_associates=17)
    intermediate = asx.intermediate_association_rate(study, bins=INTERMEDIATE_BINS)
    by_key = [
        part
        for name, (estimator, lag, published) in BY_KEY.items()
        for part in (
            f"**{name}**",
            side_by_side(published, counts_by_key(study, estimator, lag), "key"),
        )
    ]
    write_table("whitehead1995-keys", *by_key)
    write_table(
        "whitehead1995-table5",
        side_by_side(TABLE_5, counts_by_lag(rate), "lag").T.rename_axis("lag"),
    )
    write_table("whitehead1995-table7", side_by_side(TABLE_7, counts_by_lag(intermediate), "lag"))
    fit, likelihood = rate.fit(3, "least_squares"), rate.fit(3)
    shared = [rate.mean_associates, rate.null.iloc[0]]
    estimates = {
        "paper": [0.192, 0.714, 0.077, 0.259, 1.89, 0.11],
        "least squares": [*fit.params, *fit.bse, *shared],
        "likelihood": [*likelihood.params, *likelihood.bse, *shared],
    }
    write_table(
        "whitehead1995-fit",
        pd.DataFrame(estimates, ["p", "mu", "SE of p", "SE of mu", "M", "M / P"]),
    )
    ax = fit.plot(intermediate=intermediate)
    lags = np.geomspace(1, 23)
    ax.plot(lags, rate.fit(2, "least_squares").predict(lags), "k--", lw=1, label="Fitted: casual")
    ax.set(xlabel="Lag (days)", ylim=(0, 1))
    ax.legend(frameon=False, fontsize="small")
    write_figure("whitehead1995-figure4", ax.figure)


def table_1() -> None:
    rows = {}
    for society, (model, published) in TABLE_1.items():
        estimates: dict[str, list] = {"least_squares": [], "likelihood": [], "exact": []}
        for seed in spawn_seeds(SEED, RUNS):
            simulation = whitehead_1995(society, seed)
            rate = asx.lagged_association_rate(simulation.study)
            for method in ("least_squares", "likelihood"):
                values = rate.fit(model, method).params
                values["p_casual2"] = 1 - values.get("p_casual1", np.nan)
                estimates[method].append(values[list(published)])
            (_, fast), (share, slow) = simulation.true_classes.to_numpy()
            exact = {"p": share, "mu_casual": fast, "mu_casual1": fast, "mu_casual2": slow}
            estimates["exact"].append({name: exact.get(name, exact["p"]) for name in published})
        runs = {method: pd.DataFrame(values) for method, values in estimates.items()}
        for name, (theory, mean, sd) in published.items():
            rows[society, name] = {
                "paper's theory": theory,
                "exact": runs["exact"][name].mean(),
                "paper's estimate": f"{mean:g} ({sd:.5f}".rstrip("0") + ")",
            } | {
                method.replace(
                    "_", " "
                ): f"{runs[method][name].mean():.3g} ({_plain(runs[method][name].std())})"
                for method in ("least_squares", "likelihood")
            }
    table = pd.DataFrame.from_dict(rows, "index").rename_axis(["society", "parameter"])
    write_table("whitehead1995-table1", table, f"Mean (SD) of {RUNS} runs; the paper has 10.")


def _plain(value: float) -> str:
    return np.format_float_positional(value, 2, fractional=False)


def figure_1() -> None:
    figure, axes = plt.subplots(3, 2, figsize=(8, 8), layout="constrained")
    lags = np.geomspace(1, 364, 200)
    for society, ax in zip(TABLE_1, axes.flat, strict=False):
        simulation = whitehead_1995(society, SEED)
        between = asx.intermediate_association_rate(simulation.study) if society in "cd" else None
        asx.lagged_association_rate(simulation.study).plot(ax, intermediate=between)
        ax.plot(lags, simulation.true_rate(lags), "k", lw=1, label="Exact rate")
        ax.set(xlabel="Lag (days)", ylabel="Association rate", ylim=(0, 1.03))
        ax.set_title(f"({society})", loc="left")
        ax.get_legend().remove()
    axes[2, 1].legend(*axes[1, 0].get_legend_handles_labels(), loc="center", frameon=False)
    axes[2, 1].axis("off")
    write_figure("whitehead1995-figure1", figure)


if __name__ == "__main__":
    warnings.simplefilter("ignore", asx.FitWarning)
    appendix_a()
    figure_1()
    table_1()
