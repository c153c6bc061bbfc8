"""Does kinship explain association among the blacktip reef sharks of Mourier and Planes (2021)?"""

import os
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import assocx as asx
from validation.output import write_figure, write_table

PERMUTATIONS = 9_999
SHARED = Path(os.environ.get("ASSOCX_SHARED", Path(__file__).parents[3] / "shared"))


def main() -> None:
    folder = SHARED / "data" / "blacktip-sharks"
    sharks = pd.read_csv(folder / "individuals.csv", index_col="id")
    study = asx.from_gbi(pd.read_csv(folder / "group_by_individual.csv"))
    sex = sharks["is_female"].map({1: "F", 0: "M"}).rename("sex")
    kinship = asx.read_matrix(folder / "relatedness.csv")
    index = asx.association_index(study)
    settings = {"n_permutations": PERMUTATIONS, "rng": 1}

    predictors = {
        "kinship": kinship,
        "same sex": asx.same_attribute(sex),
        "gregariousness": asx.gregariousness_predictor(index),
    }
    fit = asx.mrqap(index, predictors, **settings)
    tests = {
        "association": asx.mantel_test(index, kinship, **settings),
        "association, on ranks": asx.mantel_test(index, kinship, method="spearman", **settings),
        "affiliation": asx.mantel_test(asx.affiliation_index(index), kinship, **settings),
    }
    mantel = pd.concat({name: test.to_frame() for name, test in tests.items()}).droplevel(1)
    communities = asx.find_communities(index, rng=1)
    kin = asx.class_test(kinship, communities.membership, **settings)
    write_table(
        "sharks",
        f"MRQAP of the simple ratio index: {fit.n_individuals} sharks, {fit.n_pairs:,} pairs, "
        f"{PERMUTATIONS:,} permutations, R-squared {fit.rsquared:.3f}.",
        fit.to_frame(),
        mantel.rename_axis("Mantel test of kinship against"),
        f"There are {communities.n_communities} communities, of modularity "
        f"{communities.modularity:.2f}. {communities.conclusion} Mean relatedness is "
        f"{kin.within:.3f} within them and {kin.between:.3f} between "
        f"(p = {kin.difference_pvalue:.2g}).",
    )
    figure, ax = plt.subplots(figsize=(7.2, 5), layout="constrained")
    asx.plot_network(index, ax, communities=communities, shape=sex)
    write_figure("sharks", figure)


if __name__ == "__main__":
    main()
