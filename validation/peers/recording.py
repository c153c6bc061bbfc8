"""Record what the packages that are not on conda-forge give, so that CI can check against them.

`python -m validation.peers.recording` needs asnipe and rCLIFII. It runs their calls in
r_bridge/crosscheck/peers.R on a simulated study, and writes the study and the answers.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import assocx as asx
from r_bridge.crosscheck import CHECKS, run_checks
from r_bridge.crosscheck.peers import Peers
from r_bridge.crosscheck.sample import Sample

FOLDER = Path(__file__).parents[2] / "tests" / "r_bridge" / "recorded"
PACKAGES = ("asnipe", "rCLIFII")


def check_with(peers: Peers) -> pd.DataFrame:
    sample = Sample.of(asx.read_sightings(FOLDER / "sightings.csv"), np.inf)
    return run_checks([check for check in CHECKS if check.package in PACKAGES], sample, peers)


def _key(name: str, arguments: dict[str, Any]) -> str:
    options = [f"{key}={value}" for key, value in arguments.items() if np.isscalar(value)]
    return " ".join([name, *options])


class Recorder(Peers):
    def __init__(self) -> None:
        super().__init__(seed=0)
        self.answers: dict[str, Any] = {}

    def ask(self, name: str, **arguments: Any) -> Any:
        value = super().ask(name, **arguments)
        is_table = isinstance(value, pd.DataFrame)
        parts = {key: np.asarray(part).tolist() for key, part in value.items()}
        self.answers[_key(name, arguments)] = {"table" if is_table else "list": parts}
        return value


class Recording(Peers):
    """The recorded answers, which need no R."""

    def __init__(self) -> None:
        super().__init__(seed=0)
        self.record = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))

    def version(self, package: str) -> str | None:
        return self.record["versions"][package]

    def ask(self, name: str, **arguments: Any) -> Any:
        answer = self.record["answers"][_key(name, arguments)]
        return pd.DataFrame(answer["table"]) if "table" in answer else answer["list"]


def main() -> None:
    days = [day for day in range(1, 31) if day % 7]
    society = asx.simulate.fission_fusion(14, 6, days, switch=0.4, detection=0.7, rng=1).study
    # Periods of two days put some animals in two groups of one period.
    sightings = asx.to_sightings(society)[["time", "group", "individual"]]
    sightings.assign(time=sightings["time"] // 2).to_csv(FOLDER / "sightings.csv", index=False)
    recorder = Recorder()
    print(check_with(recorder)[["quantity", "package", "verdict"]])
    versions = {package: recorder.version(package) for package in (*PACKAGES, "base")}
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in recorder.answers.items()]
    answers = ",\n".join(lines)
    (FOLDER / "answers.json").write_text(
        f'{{"versions": {json.dumps(versions)}, "answers": {{\n{answers}\n}}}}\n', encoding="utf-8"
    )


if __name__ == "__main__":
    main()
