"""Whole processes: the command line, start-up and first compilation."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

import assocx as asx

ASSOCX = str(Path(sys.executable).with_name("assocx"))


def process(command: list[str], folder: Path, **environment: str) -> dict:
    # GNU time, because a child of this large process would inherit its peak memory.
    log = folder / "time.log"
    done = subprocess.run(
        ["time", "--format=%e %M", f"--output={log}", *command],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        return {"refused" if done.returncode == 2 else "failed": done.stderr[-300:]}
    seconds, kib = map(float, log.read_text().split())
    return {"seconds": seconds, "mib": kib / 1024}


def command(arguments: str, folder: Path, **environment: str) -> dict:
    return process([ASSOCX, *shlex.split(arguments)], folder, **environment)


def start_up(folder: Path) -> pd.DataFrame:
    python, cold = [sys.executable, "-c"], {"NUMBA_CACHE_DIR": str(folder / "cold")}
    first_call = "import assocx as asx; asx.association_index(asx.simulate.example().study).params"
    rows = {
        "The very first `assocx report --example`, which compiles": command(
            "report --example", folder, **cold
        ),
        "`assocx report --example` from then on": command("report --example", folder, **cold),
        "`assocx --help`": command("--help", folder),
        "`import assocx`": process([*python, "import assocx"], folder),
        "`import assocx`, and a first index": process([*python, first_call], folder, **cold),
        "From Ctrl-C to the end of the report's process": _interrupt(folder),
    }
    return pd.DataFrame(rows).T.rename_axis("").rename(columns={"mib": "peak MiB"})


def _interrupt(folder: Path) -> dict:
    running = subprocess.Popen(
        [ASSOCX, "report", "--example", "--n-permutations", "1000000"], cwd=folder
    )
    time.sleep(4)
    start = time.perf_counter()
    running.send_signal(signal.SIGINT)
    running.wait()
    return {"seconds": time.perf_counter() - start}


def threads(studies: dict) -> pd.DataFrame:
    """The classical preference test, whose time is nearly all permutations."""
    rows = []
    for name, (study, n) in studies.items():
        times = {"1": [], "2": []}
        for count in "121212":
            os.environ["ASSOCX_THREADS"] = count
            start = time.perf_counter()
            asx.preference_test(study, n, spacing=1, rng=1)
            times[count].append(time.perf_counter() - start)
        one, two = map(min, times.values())
        rows.append((name, n, one, two, one / two))
    del os.environ["ASSOCX_THREADS"]
    return pd.DataFrame(
        rows, columns=["study", "permutations", "one thread, s", "two threads, s", "ratio"]
    )
