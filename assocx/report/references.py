"""The works that the methods paragraph may cite, by how it cites them."""

_REFERENCES = {
    "Bejder et al. 1998": "Bejder L, Fletcher D, Bräger S. 1998. A method for testing association "
    "patterns of social animals. Animal Behaviour 56:719–725.",
    "Cairns and Schwager 1987": "Cairns SJ, Schwager SJ. 1987. A comparison of association "
    "indices. Animal Behaviour 35:1454–1469.",
    "Whitehead 1995": "Whitehead H. 1995. Investigating structure and temporal scale in social "
    "organizations using identified individuals. Behavioral Ecology 6:199–208.",
    "Whitehead 1999": "Whitehead H. 1999. Testing association patterns of social animals. Animal "
    "Behaviour 57:F26–F29.",
    "Whitehead 2007": "Whitehead H. 2007. Selection of models of lagged identification rates and "
    "lagged association rates using AIC and QAIC. Communications in Statistics – Simulation and "
    "Computation 36:1233–1246.",
    "Whitehead 2008": "Whitehead H. 2008. Precision and power in the analysis of social structure "
    "using associations. Animal Behaviour 75:1093–1099.",
    "Whitehead et al. 2005": "Whitehead H, Bejder L, Ottensmeyer AC. 2005. Testing association "
    "patterns: issues arising and extensions. Animal Behaviour 69:e1–e6.",
    "Wilson 1927": "Wilson EB. 1927. Probable inference, the law of succession, and statistical "
    "inference. Journal of the American Statistical Association 22:209–212.",
}


def cited_in(text: str) -> list[str]:
    plain = text.replace("(", "")
    return [reference for citation, reference in _REFERENCES.items() if citation in plain]
