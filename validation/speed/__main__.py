"""Time every public function through Python, R and the command line, beside the R peers.

    python -m validation.speed [--parts peers python r ...] [--studies small ...] [--jobs ...]

It needs Linux, GNU time, R, and the shared folder for the real data. With --studies or --jobs
the tables are shown and not written to docs/.
"""

import argparse
import json
import platform
import subprocess
import sys
import tempfile
import warnings
from itertools import product
from pathlib import Path

import pandas as pd

import assocx as asx
from assocx.inference.tasks import thread_count
from assocx.inference.text import format_value

from ..output import markdown, write_table
from . import commands, time_r
from .detections import detections
from .inputs import write_inputs
from .jobs import COMMANDS, JOBS, WITHOUT_STUDY, setup_of
from .reading import reading
from .studies import SHAPES, study

_NEAREST = 12
PARTS = ["peers", "start", "reading", "detections", "commands", "python", "overhead", "r"]


def cell(result: dict) -> str:
    if "seconds" in result:
        return f"{format_value(float(format(result['seconds'], '.2g')))} ({result['mib']:,.0f})"
    print(result, file=sys.stderr)
    return f"over {result['over']} s" if "over" in result else next(iter(result))


def time_calls(language: str, jobs: dict, names: list[str], work: Path) -> pd.DataFrame:
    """A row a job and a column a study. Jobs that need no study are timed once, under the first."""
    timer = _in_python if language == "Python" else _in_r
    results = timer({k: v for k, v in jobs.items() if k in JOBS}, names, work)
    results |= timer({k: v for k, v in jobs.items() if k not in JOBS}, names[:1], work)
    table = pd.Series({key: cell(result) for key, result in results.items()}).unstack()
    return table.reindex(index=list(jobs), columns=names).rename_axis(index="").fillna("")


def _in_python(jobs: dict, names: list[str], work: Path) -> dict:
    def entry(code: str, name: str) -> dict:
        limit = time_r.LIMIT_SECONDS * (3 if "write_report" in code else 1)
        setup = setup_of(code, "Python")
        return {"code": code, "setup": setup, "folder": str(work / name), "limit": limit}

    cells = list(product(jobs, names))
    plan = {
        "warm_up": [entry(code, "warm") for code in jobs.values()],
        "jobs": [entry(jobs[job], name) for job, name in cells],
    }
    (work / "jobs.json").write_text(json.dumps(plan))
    runner = [sys.executable, "-m", "validation.speed.time_python"]
    subprocess.run([*runner, work / "jobs.json", work / "out.json"], check=True)
    return dict(zip(cells, json.loads((work / "out.json").read_text()), strict=True))


def _in_r(jobs: dict, names: list[str], work: Path) -> dict:
    results = time_r.time_jobs(time_r.function_jobs(jobs), names, work, ("R",))
    return {key: result["R"] for key, result in results.items()}


def overhead(jobs: dict, work: Path) -> tuple[pd.DataFrame, str]:
    """R beside Python on the medium study: the calls nearest their limit, and a count of all."""
    table = time_r.side_by_side(jobs, work).iloc[:, :4]
    print(markdown(table), file=sys.stderr)
    nearest = (table["R, ms"] / table["limit, ms"]).fillna(float("inf")).nlargest(_NEAREST).index
    met = (table["met"] == "yes").sum()
    return table.loc[nearest], f"The limit is met by {met} of {len(table)} calls."


def against_peers(names: list[str], work: Path) -> pd.DataFrame:
    from .peers import TARGETS, compare

    tables = {name: compare(study(name), work / f"peers-{name}") for name in names}
    table = pd.concat(tables, names=["study"]).reset_index("study")
    table = table.sort_values("job", key=lambda job: job.map(list(TARGETS).index), kind="stable")
    table["target"] = table["job"].map(TARGETS).where(table["study"] == "medium", 2)
    table["met"] = (table["ratio"] >= table["target"]) | (
        (table["study"] == "small") & (table["seconds"] < 0.01)
    )
    table[["peer, ms", "assocx, ms"]] = 1000 * table[["peer_seconds", "seconds"]]
    shown = ["job", "study", "peer", "peer, ms", "assocx, ms", "ratio", "target", "met"]
    return table[shown].reset_index(drop=True)


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(": ")[2] for line in lines if "model name" in line), "unknown")
    return f"Measured on {thread_count()} cores ({model}), Python {platform.python_version()}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--studies", nargs="+", choices=list(SHAPES))
    parser.add_argument("--jobs", nargs="+", help="only the jobs whose names contain one of these")
    asked = parser.parse_args()
    warnings.simplefilter("ignore", asx.DataWarning)
    names = asked.studies or list(SHAPES)
    jobs = {
        k: v for k, v in (JOBS | WITHOUT_STUDY).items() if any(w in k for w in asked.jobs or [""])
    }

    def put(name: str, table: pd.DataFrame, *notes: str) -> None:
        if asked.studies or asked.jobs:
            print(markdown(table), *notes, sep="\n", flush=True)
        else:
            write_table(f"speed_{name}", table, *notes, hardware())

    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if "peers" in asked.parts:
            put("peers", against_peers([n for n in ("medium", "small") if n in names], work))
        if "start" in asked.parts:
            put("start", commands.start_up(work))
            sizes = {"medium": (study("medium"), 9999), "large": (study("large"), 199)}
            put("threads", commands.threads(sizes))
        if "reading" in asked.parts:
            put("reading", reading(study("large"), work), f"pandas {pd.__version__}.")
        if "detections" in asked.parts:
            put("detections", detections())
        if {"commands", "python", "overhead", "r"} & set(asked.parts):
            write_inputs(asx.simulate.example().study, work / "warm")
            for name in {*names, "medium"}:
                write_inputs(study(name), work / name)
        if "commands" in asked.parts:
            commands.command("report --example", work)
            table = {
                n: {c: cell(commands.command(a, work / n)) for c, a in COMMANDS.items()}
                for n in names
            }
            put("commands", pd.DataFrame(table).rename_axis(""))
        if "python" in asked.parts:
            put("python", time_calls("Python", jobs, names, work))
        if "overhead" in asked.parts:
            methods = {} if asked.jobs else time_r.methods()
            put("overhead", *overhead(time_r.function_jobs(jobs) | methods, work))
        if "r" in asked.parts:
            put("r", time_calls("R", jobs, names, work))


if __name__ == "__main__":
    main()
