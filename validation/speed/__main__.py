"""Time every public function through Python, R and the command line, beside the R peers.

    python -m validation.speed [--parts peers python r commands start] [--studies small ...]

It needs Linux, GNU time, R, and the shared folder for the real data. With --studies or --jobs
the tables are shown and not written to docs/.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import assocx as asx
from assocx.inference.tasks import thread_count
from assocx.inference.text import format_value

from ..output import markdown, write_table
from . import commands
from .inputs import write_inputs
from .jobs import COMMANDS, JOBS, WITHOUT_STUDY, in_r, setup_of
from .studies import SHAPES, study

ROOT = Path(__file__).parents[2]
PARTS = ["peers", "python", "r", "commands", "start"]
LIMIT_SECONDS = 60
# The three largest would add a quarter of an hour.
IN_R = [name for name in SHAPES if name not in ("large", "herds", "transients")]


def cell(result: dict) -> str:
    if "seconds" in result:
        return f"{format_value(float(format(result['seconds'], '.2g')))} ({result['mib']:,.0f})"
    print(result, file=sys.stderr)
    return f"over {result['over']} s" if "over" in result else next(iter(result))


def time_calls(language: str, jobs: dict, names: list[str], work: Path) -> pd.DataFrame:
    def entry(code: str, name: str) -> dict:
        translated = in_r(code) if language == "R" else code
        limit = LIMIT_SECONDS * (3 if "write_report" in code else 1)
        return {
            "code": translated,
            "setup": setup_of(code, language),
            "folder": str(work / name),
            "limit": limit,
        }

    cells = [(job, name) for job in jobs for name in names if job in JOBS or name == "small"]
    plan = {
        "warm_up": [entry(code, "warm") for code in jobs.values()],
        "jobs": [entry(jobs[job], name) for job, name in cells],
    }
    (work / "jobs.json").write_text(json.dumps(plan))
    runner, environment = [sys.executable, "-m", "validation.speed.time_python"], dict(os.environ)
    if language == "R":
        install = ["R", "CMD", "INSTALL", f"--library={work}", ROOT / "r_bridge/r_package"]
        subprocess.run(install, check=True, capture_output=True)
        runner = ["Rscript", Path(__file__).with_name("time_r.R")]
        environment |= {"R_LIBS": str(work), "RETICULATE_PYTHON": sys.executable}
    subprocess.run([*runner, work / "jobs.json", work / "out.json"], check=True, env=environment)
    results = map(cell, json.loads((work / "out.json").read_text()))
    table = pd.Series(list(results), pd.MultiIndex.from_tuples(cells)).unstack()
    return table.reindex(index=list(jobs), columns=names).rename_axis(index="").fillna("")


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
        if {"python", "r", "commands"} & set(asked.parts):
            write_inputs(asx.simulate.example().study, work / "warm")
            for name in names:
                write_inputs(study(name), work / name)
        for language in ("Python", "R"):
            if language.lower() in asked.parts:
                chosen = names if asked.studies or language == "Python" else IN_R
                put(language.lower(), time_calls(language, jobs, chosen, work))
        if "commands" in asked.parts:
            commands.command("report --example", work)
            table = {
                n: {c: cell(commands.command(a, work / n)) for c, a in COMMANDS.items()}
                for n in names
            }
            put("commands", pd.DataFrame(table).rename_axis(""))
        if "start" in asked.parts:
            put("start", commands.start_up(work), commands.reading(study("large"), work))
            sizes = {"medium": (study("medium"), 9999), "large": (study("large"), 199)}
            put("threads", commands.threads(sizes))


main()
