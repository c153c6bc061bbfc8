import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assocx as asx
from r_bridge import cross_validate
from r_bridge.cli import main
from r_bridge.crosscheck.peers import Peers
from r_bridge.crosscheck.sample import Sample
from r_bridge.crosscheck.verdicts import compare, compare_draws
from tests.support import study_of
from validation.peers import recording

KNOWN = {"simple ratio without occurrences", "half-weight with times", "lagged association rate"}
ON_CONDA_FORGE = ["stats", "VGAM", "vegan", "igraph", "sna"]


@pytest.fixture(scope="module")
def society():
    return asx.simulate.fission_fusion(16, 5, 25, switch=0.4, n_units=8, detection=0.8, rng=1).study


def verdicts(table):
    return {verdict: set(rows["quantity"]) for verdict, rows in table.groupby("verdict")}


def test_recorded_answers_of_asnipe_and_rclifii():
    found = verdicts(recording.check_with(recording.Recording()))
    assert found.keys() == {"agrees", "known difference"}
    assert found["known difference"] == KNOWN
    assert len(found["agrees"]) == 11


@pytest.mark.r
@pytest.mark.parametrize("package", recording.PACKAGES)
def test_live_where_installed(r, society, package):
    if Peers(0).version(package) is None:
        pytest.skip(f"{package} is not on conda-forge; its recorded answers are checked instead")
    found = verdicts(cross_validate(society, package))
    assert found.pop("known difference", set()) <= KNOWN
    assert found.keys() == {"agrees"}


@pytest.mark.r
def test_everything_on_conda_forge_agrees(r, society):
    table = cross_validate(society, ON_CONDA_FORGE)
    assert set(table["package"]) == set(ON_CONDA_FORGE)
    compared = table[~table["reason"].str.contains("end of its range")]
    assert set(compared["verdict"]) == {"agrees"}, table.to_string()
    assert "permanent + casual (optim): parameters" in set(compared["quantity"])
    assert set(table["scope"]) == {"whole study"}


def test_one_slightly_wrong_value_is_flagged_even_beside_a_known_difference(monkeypatch):
    ask = recording.Recording.ask

    def wrong(self, name, **arguments):
        answer = ask(self, name, **arguments)
        if isinstance(answer, pd.DataFrame):
            answer = answer.astype(float)
            answer.iloc[1, -1] += 1e-8
        return answer

    monkeypatch.setattr(recording.Recording, "ask", wrong)
    found = verdicts(recording.check_with(recording.Recording()))
    assert KNOWN | {"simple ratio by group", "lagged association: potential"} <= found["disagrees"]


@pytest.mark.r
def test_a_wrong_value_of_ours_fails_the_command(r, society, tmp_path, monkeypatch):
    file, out = tmp_path / "sightings.csv", tmp_path / "table.csv"
    asx.export_results(asx.to_sightings(society)[["time", "group", "individual"]], file)
    arguments = [str(file), "--packages", "igraph", "--out", str(out)]
    right = CliRunner().invoke(main, arguments)
    assert (right.exit_code, right.output.splitlines()[-1]) == (0, "Agrees: 9")

    def doubled(*arguments):
        result = measures(*arguments)
        return replace(result, params=result.params.assign(strength=2 * result.params["strength"]))

    measures = asx.network_measures
    monkeypatch.setattr(asx, "network_measures", doubled)
    assert CliRunner().invoke(main, arguments).exit_code == 1
    assert verdicts(pd.read_csv(out))["disagrees"] == {"strength"}


def test_gaps_lengths_and_shifted_distributions_disagree(society):
    sample = Sample.of(society, 1)
    assert compare("", sample, [1, np.nan], [1, np.nan]).verdict == "agrees"
    assert compare("", sample, [1, np.nan], [1, 0]).verdict == "disagrees"
    assert compare("", sample, [1, 1], [1]).verdict == "disagrees"
    ours, theirs = np.random.default_rng(1).normal(size=(2, 1000))
    for changed, flags in [(theirs, [0, 0]), (theirs + 0.4, [1, 0]), (theirs * 1.4, [0, 1])]:
        assert [
            row.verdict == "disagrees" for row in compare_draws("", sample, ours, changed)
        ] == flags


def test_a_slow_peer_gets_a_stated_part(society):
    part = Sample.of(society, 100).within(lambda animals, groups, periods: animals * periods)
    assert 30 < part.sightings.n_individuals * part.sightings.n_periods <= 100
    assert part.scope.startswith(f"part: {part.sightings.n_individuals} animals")


@pytest.mark.r
def test_a_missing_package_is_a_row(r, society, monkeypatch):
    assert Peers(0).version("no.such.package") is None
    monkeypatch.setattr(Peers, "version", lambda self, package: None)
    assert set(cross_validate(society)["verdict"]) == {"package not installed"}


@pytest.mark.r
@pytest.mark.parametrize(
    "groups",
    [
        [(1, "a")],
        [(1, "abc")],
        [(1, "a"), (2, "b"), (3, "c")],
        [(day, "ab") for day in range(6)] + [(day, "cd") for day in range(6)],
        [(1, "abc", "a"), (2, "ad", "d"), (2, "bc", "b"), (4, "bde", "e"), (5, "ab", "ab")],
    ],
)
def test_degenerate_studies_get_reasons_and_no_false_alarm(r, groups):
    table = cross_validate(study_of(groups))
    assert "disagrees" not in verdicts(table), table.query("verdict == 'disagrees'").to_string()
    assert table.query("verdict == 'not compared'")["reason"].all()


def test_without_rpy2_the_message_says_how_to_get_it():
    script = (
        "import sys; sys.modules['rpy2'] = None\n"
        "import r_bridge.session, r_bridge.cli; r_bridge.cli.main(sys.argv[1:])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, recording.FOLDER / "sightings.csv"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "environment.yml" in done.stderr
    assert "Traceback" not in done.stderr
