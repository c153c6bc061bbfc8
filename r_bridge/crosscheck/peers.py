"""The R packages, called through the functions in peers.R."""

from functools import cached_property
from importlib import resources
from typing import Any

from ..embedded import evaluate, from_r, to_r


class PeerError(RuntimeError):
    """An R package stopped with an error."""


class Peers:
    def __init__(self, seed: int) -> None:
        self.seed = seed

    @cached_property
    def _functions(self) -> Any:
        source = resources.files(__package__).joinpath("peers.R").read_text(encoding="utf-8")
        # Below the attached packages, so that nothing in a user's workspace can stand in for them.
        scope = "new.env(parent = parent.env(globalenv()))"
        return evaluate(f"local({{\n{source}\nenvironment()}}, {scope})")

    def version(self, package: str) -> str | None:
        """None if the package is not installed."""
        return from_r(self._functions["version_of"](package))

    def ask(self, name: str, **arguments: Any) -> Any:
        reply = from_r(self._functions["ask"](name, to_r(arguments), self.seed))
        if "error" in reply:
            raise PeerError(reply["error"])
        return reply["value"]
