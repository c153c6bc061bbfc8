"""The picture of the network, its communities, central animals and classes."""

import numpy as np
import pandas as pd

from ...errors import NotEstimableError, counted
from ...inference.pvalues import false_discovery_rate
from ...network import Communities, class_test, find_communities, network_measures, plot_network
from ...study import attributes_of
from ..analyses import GOOD, SOMEWHAT, Analyses
from ..content import Section, number

_MOST_CLASSES = 10
_MOST_ATTRIBUTES = 6
_SHOWN = 8


def write(section: Section, analyses: Analyses) -> None:
    index, seed = analyses.index, analyses.seed
    warning = _warning(analyses.r)
    if warning:
        section.add("note", warning)
    communities = _communities(section, analyses, warning)
    coloured = communities if communities and communities.supported else None
    section.figure(
        lambda ax: plot_network(index, ax, communities=coloured, rng=seed),
        "Close associates are drawn near each other; the distances are not to scale.",
        (7.2, 5.8),
    )
    argument = ", communities=communities" if coloured else ""
    section.code.append(f"asx.plot_network(index{argument}, rng={seed})")
    section.add("text", communities.conclusion if communities else section.findings[-1].detail)
    with section.attempt("The table of central animals"):
        _write_measures(section, analyses)
    with section.attempt("The test of classes"):
        _write_classes(section, analyses)


def _communities(section: Section, analyses: Analyses, warning: str) -> Communities | None:
    try:
        communities = find_communities(analyses.index, rng=analyses.seed)
    except NotEstimableError as error:
        section.answer("These data cannot tell.", str(error), "partly")
        return None
    section.code.append(f"communities = asx.find_communities(index, rng={analyses.seed})")
    section.tables["communities"] = communities
    untested = np.isnan(communities.pvalue)
    if communities.supported:
        answer = f"Yes: {communities.n_communities:,} of them."
        section.answer(answer, f"{communities.conclusion} {warning}".strip(), "yes")
    elif untested and communities.n_communities > 1:
        section.answer("These data cannot tell.", communities.conclusion, "partly")
    else:
        section.answer("The data do not show any.", communities.conclusion, "no")
    section.methods.append(
        "Communities were found by maximising weighted modularity with the Leiden algorithm"
        + ("." if untested else ", and tested on periods held out of the search.")
    )
    return communities


def _warning(r: float) -> str:
    if np.isnan(r):
        return "How well this network reflects the society cannot be estimated: it may be noise."
    if r < SOMEWHAT:
        return f"With r = {r:.2f}, this network is mostly noise: do not read much into it."
    if r < GOOD:
        return f"With r = {r:.2f}, only the broad pattern of this network can be trusted."
    return ""


def _write_measures(section: Section, analyses: Analyses) -> None:
    measures = network_measures(analyses.index)
    section.code.append("measures = asx.network_measures(index)")
    section.tables["network_measures"] = measures
    top = measures.params["strength"].dropna().nlargest(_SHOWN).index
    names = {"strength": "Strength", "degree": "Associates", "eigenvector": "Eigenvector"}
    names |= {"clustering": "Clustering", "group_size": "Group size"}

    def cell(animal: str, name: str) -> str:
        value, se = measures.params.loc[animal, name], measures.bse.loc[animal, name]
        return number(value) + ("" if np.isnan(se) else f" ({number(se, 2)})")

    shown = [name for name in names if name in measures.params]
    table = pd.DataFrame(
        {names[name]: [cell(animal, name) for animal in top] for name in shown},
        pd.Index(top, name="Animal"),
    )
    section.add("heading", "The most connected animals")
    section.table(
        table,
        "Strength is the sum of an animal's indices. Standard errors, in brackets, come from "
        "leaving out blocks of periods; ranks within two of them are not settled.",
    )
    section.add("text", *measures.notes)


def _write_classes(section: Section, analyses: Analyses) -> None:
    attributes = attributes_of(analyses.study)
    names = [name for name, values in attributes.items() if _is_class(values)]
    tests = {
        name: class_test(analyses.index, name, rng=analyses.seed)
        for name in names[:_MOST_ATTRIBUTES]
    }
    if not tests:
        return
    fields = ["within", "between", "assortativity", "expected_assortativity", "pvalue"]
    table = pd.DataFrame(
        [[getattr(test, field) for field in fields] for test in tests.values()],
        pd.Index(list(tests), name="attribute"),
        fields,
    )
    table["qvalue"] = false_discovery_rate(table["pvalue"])
    section.tables["classes"] = table
    section.code += [f"asx.class_test(index, {name!r}, rng={analyses.seed})" for name in tests]
    section.add("heading", "Do animals keep to their own kind?")
    untested = len(names) - len(tests)
    section.table(
        table.set_axis(
            ["Index within", "Index between", "Assortativity", "Shuffled", "p", "q"], axis=1
        ).rename_axis("Attribute"),
        "Assortativity is 0 if classes mix as their gregariousness implies, and 1 if they never "
        "mix. It is tested against that of shuffled sightings, and q allows for testing several "
        "attributes. Classes that share a place are assorted too."
        + f" Not tested: {counted(untested, 'more attribute')}."
        * bool(untested),
    )
    section.methods.append(
        "Assortment by class was tested by permuting the animals' classes (two-sided)."
    )


def _is_class(values: pd.Series) -> bool:
    known = values.dropna()
    if values.dtype.kind == "M" or (values.dtype.kind in "iuf" and known.nunique() > 2):
        return False
    return 2 <= known.nunique() <= min(_MOST_CLASSES, len(known) // 2)
