"""The association indices."""

from ...association.formulas import INDEX_TITLES
from ...errors import NotEstimableError, counted
from ..analyses import Analyses
from ..content import Section, with_limits

_SHOWN = 12
_ASSUMES = {
    "simple_ratio": "It assumes that a pair is as likely to be recorded together as apart. If "
    "whole groups are found or missed, it runs low, and the half-weight index suits better. ",
    "half_weight": "It assumes that whole groups are found or missed. ",
}


def write(section: Section, analyses: Analyses) -> None:
    index, title = analyses.index, INDEX_TITLES[analyses.index_name]
    relative = analyses.index_name == "hwig"
    section.code.append(f"index = asx.association_index(study, {analyses.index_name!r})")
    section.methods.append(
        "Association was measured by the half-weight index corrected for gregariousness (HWIG), "
        "and by the half-weight index (Cairns and Schwager 1987) where a proportion was needed."
        if relative
        else f"Association was measured by the {title} index (Cairns and Schwager 1987), with "
        "binomial standard errors and Wilson (1927) intervals."
    )
    n_together = len(index._together[1])
    if not n_together:
        raise NotEstimableError("No two animals were ever seen together.")
    top = index._strongest(1, 0.05).iloc[0]
    strongest = (
        f"The best-attested bond, {top['individual']} with {top['associate']}, has an index of "
        f"{with_limits(top['estimate'], top['lower'], top['upper'])}."
    )
    answer = f"{counted(n_together, 'pair')} {'was' if n_together == 1 else 'were'} seen together."
    if not relative:
        with section.attempt("The mean index"):
            overall = analyses.differentiation
            mean = with_limits(overall.params["mean"], *overall.conf_int().loc["mean"])
            answer = f"{n_together:,} of {overall.n_pairs:,} pairs were ever seen together."
            strongest = f"The mean index is {mean}. {strongest}"
    section.answer(answer, strongest)
    section.add(
        "text",
        "HWIG is above 1 for pairs that are together more than their gregariousness implies."
        if relative
        else f"The {title} index estimates the share of its time that a pair spends together. "
        f"{_ASSUMES.get(analyses.index_name, '')}Its interval takes periods as independent, and is too narrow where groups last for "
        "several periods.",
    )
    section.figure(
        lambda ax: index.plot(ax, _SHOWN),
        "The pairs with the highest lower limits, with 95% intervals. Chosen as the best of many, "
        "they are likely to be somewhat overstated.",
        (7.2, 1.0 + 0.19 * min(n_together, _SHOWN)),
    )
    section.tables["indices"] = lambda: index.to_frame(nonzero=True)
