import inspect
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

import assocx as asx
from assocx.cli import check
from tests.report.pages import report, run

SIGHTINGS = "date,group,id\n2021-05-01,g1,Ansa\n2021-05-01,g1,Brio\n2021-05-02,g2,Ansa\n"
COMMAND = [sys.executable, "-c", "from assocx.cli import main; main()"]


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(SIGHTINGS)
    return tmp_path / "in.csv"


def test_every_keyword_of_the_reader_is_an_option():
    keywords = set(inspect.signature(asx.read_sightings).parameters) - {"path"}
    assert {param.name for param in check.params} - {"files"} == keywords


def test_help_imports_no_numerical_library():
    code = "import sys, assocx.cli; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report", "--example"),
        ("report nowhere.csv", "nowhere.csv"),
        ("report in.csv --individual tag", "'tag'"),
        ("report in.csv --index simple", "simple_ratio"),
        ("report in.csv --out in.csv", "end its name in .html"),
        ("report in.csv --out missing/report.html", "no folder"),
        ("report in.csv --tables in.csv", "not a folder"),
        ("report in.csv --min-sightings 9", "the most is 2"),
        ("report in.csv --example", "takes no file"),
        ("convert in.csv --out in.csv", "is an input"),
        ("report in.csv --n-permutations 10", "at least 19"),
        ("report in.csv --tables-format tex", "no effect without --tables"),
        ("convert in.csv --out study.nc --to gbi", "--to would have no effect"),
        ("plan -S 0.5 --period 1W", "--period would have no effect"),
        ("plan --simulate rng=1", "--seed"),
        ("plan", "Give one of"),
        ("plan -S 0", "above 0"),
        ("plan --simulate fidelty=1", "Did you mean 'fidelity'"),
    ],
)
def test_bad_input_is_named_and_damages_nothing(file, arguments, message):
    (file.parent / "report.html").write_text("old")
    assert message in run(*arguments.split(), status=2)
    assert {f.name: f.read_text() for f in file.parent.iterdir()} == {
        "in.csv": SIGHTINGS,
        "report.html": "old",
    }


def test_messages_name_the_commands_own_options(file):
    file.write_text("date,group,id\n03/04/2021,g1,Ansa\n05/04/2021,g2,Ansa\n")
    for command in ("report", "check"):
        assert "--date-order dmy" in " ".join(run(command, file, status=2).split())
    assert "2021-04-03 to 2021-04-05" in run("check", file, "--date-order", "dmy")


def test_check_and_report_give_the_same_findings(file):
    file.write_text(SIGHTINGS + "2021-05-02,g2,\n2021-05-03,g3,ansa\n")
    printed, page = " ".join(run("check", file).split()), report(".", file)
    notes = asx.check_sightings(file).notes
    assert len(notes) >= 2
    assert all(note.message in printed and note.message in page.text for note in notes)


def test_a_converted_study_is_read_back(file):
    run("convert", file, "--out", "study.nc")
    assert "2021-05-01 to 2021-05-02" in run("check", "study.nc")
    run("convert", "study.nc", "--out", "matrix.csv", "--to", "gbi")
    assert pd.read_csv("matrix.csv")[["Ansa", "Brio"]].to_numpy().tolist() == [[1, 1], [1, 0]]


def test_plan_solves_the_papers_examples():
    printed = run("plan", "-S", 0.5, "--strength", 0.5, "--se", 0.05)
    assert all(part in printed for part in ("G = 7.11", "H = 20 ", "50 of them together"))


def test_plan_takes_a_pilot_study_or_a_society(tmp_path):
    study = asx.simulate.fission_fusion(30, 6, 8, fidelity=1.5, rng=1).study
    asx.export_results(study, "pilot.csv")
    run("plan", "pilot.csv", "--out", "plan.csv")
    assert pd.read_csv("plan.csv")["effort"][0] == pytest.approx(asx.power.plan(study).params["r"])
    run("plan", "--simulate", "n_units=20", "--periods", "20", "--n-runs", 3, "--out", "curve.png")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_trace(file):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    arguments = ["report", "--example", "--n-permutations", "1000000"]
    process = subprocess.Popen([*COMMAND, *arguments], stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"Permutations" not in shown:
        shown += os.read(ours, 4096)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT
    assert list(file.parent.iterdir()) == [file]
    os.close(ours)
