import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import assocx as asx
from assocx.report.document import TABLE_NAMES
from tests.report.pages import Page, report
from tests.support import require, small_groups, study_of

CHOOSE = "Do animals choose their companions?"
pytestmark = pytest.mark.filterwarnings("ignore::assocx.errors.DataWarning")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    return folder, report(folder, "--example", "--tables", folder / "tables")


def answers(study, folder, **options):
    findings = asx.write_report(study, folder / "report.html", rng=1, **options)
    return findings.set_index("question")["answer"]


def test_the_example_report_recovers_its_society(example):
    folder, page = example
    truth = asx.simulate.example()
    assert f"{CHOOSE} Yes." in page.text
    assert "Are there communities? Yes: 3 of them." in page.text
    assert "The best model: permanent + casual" in page.text
    fit = pd.read_csv(folder / "tables/assocx_decay_parameters.csv", index_col=0)
    assert fit.loc["p_permanent", "estimate"] == pytest.approx(truth.true_rate(999)[0], abs=0.04)
    S = pd.read_csv(folder / "tables/assocx_differentiation.csv")["estimate"][0]
    # Half the groups are found, so a pair that is apart is recorded 1.5 times as often.
    share = truth.true_index.values
    expected = share / (share + 1.5 * (1 - share))
    assert pytest.approx(np.nanstd(expected) / np.nanmean(expected), rel=0.05) == S


def test_the_page_needs_nothing_outside_itself(example):
    page = example[1]
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert not page.tags & {"script", "link", "iframe"}
    assert "Behavioral Ecology 6:199" in page.text


def test_the_code_on_the_page_gives_the_numbers_in_its_tables(example):
    folder, page = example
    names = {}
    exec(page.code, names)
    for table, frame in {
        "preference_test": names["test"].to_frame().reset_index(),
        "pairs": names["pairs"],
        "lagged_rate": names["rate"].to_frame(),
        "decay_models": names["models"].table.reset_index(),
        "communities": names["communities"].to_frame().reset_index(),
    }.items():
        written = pd.read_csv(folder / f"tables/assocx_{table}.csv")
        numbers = list(frame.select_dtypes("number"))
        pd.testing.assert_frame_equal(
            written[numbers].astype(float), frame[numbers].reset_index(drop=True).astype(float)
        )


@pytest.mark.browser
def test_the_page_opens_and_prints_in_chromium(example):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    require(browser, "Chromium")
    folder = example[0]
    command = [browser, "--headless", "--disable-gpu", "--disable-background-networking"]
    command += ["--disable-component-update", "--disable-sync", "--no-first-run"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command += [f"--user-data-dir={folder / 'profile'}", "--enable-logging=stderr", "--dump-dom"]
    command += [f"--print-to-pdf={folder / 'report.pdf'}", (folder / "report.html").as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True)
    assert "CONSOLE" not in done.stderr
    assert done.stdout.count("<svg") >= 8
    assert "Findings" in Page(done.stdout).text
    assert 4 <= len(re.findall(rb"/Type /Page\b", (folder / "report.pdf").read_bytes())) <= 14


@pytest.mark.parametrize(
    "society",
    [{"death": 0.01}, {"switch": 0.2}, {"switch": 0.2, "death": 0.005, "detection": [0.3, 1]}],
    ids=["births and deaths", "lasting groups", "both, and unequal detection"],
)
def test_no_preference_is_claimed_where_there_is_none(society, tmp_path):
    # The rate of false claims is measured in validation/calibration; this holds the page to it.
    study = asx.simulate.fission_fusion(60, 12, 300, rng=1, **society).study
    found = answers(study, tmp_path)
    assert found[CHOOSE] == "The data do not show any."
    assert "Preferred and avoided pairs" not in Page((tmp_path / "report.html").read_text()).text


def test_communities_are_claimed_in_a_society_without_them_at_the_stated_rate():
    society = {"switch": 0.2, "death": 0.005, "detection": [0.3, 1]}
    studies = (asx.simulate.fission_fusion(60, 12, 300, rng=n, **society).study for n in range(40))
    # More than 6 of 40 has a chance of 0.3% at a level of 5%.
    assert sum(asx.find_communities(study, rng=1).supported for study in studies) <= 6


def test_one_group_still_gives_a_report_with_the_reasons(tmp_path):
    (tmp_path / "in.csv").write_text("date,group,id\n2021-05-01,g,A\n2021-05-01,g,B\n")
    text = report(tmp_path, tmp_path / "in.csv").text
    assert re.search("no permutation", text, re.IGNORECASE)
    assert "no lags" in text
    assert "A with B, has an index of 1" in text


def test_markup_in_ids_stays_text(tmp_path):
    ids = ["<b>Ansa</b>", "=1+1", "$x_$", "Žofie", "_<script>", "象"]
    rows = [(day, f"g{n // 2}", name) for day in range(1, 9) for n, name in enumerate(ids)]
    pd.DataFrame(rows, columns=["day", "group", "id"]).to_csv(tmp_path / "in.csv", index=False)
    page = report(tmp_path, tmp_path / "in.csv", "--tables", tmp_path, "--title", "<i>T</i>")
    assert not page.tags & {"b", "i", "script"}
    assert set(ids) <= {text.lstrip("\N{ZERO WIDTH SPACE}") for text in page.plot_text}
    for file in tmp_path.glob("assocx_*.csv"):
        assert not pd.read_csv(file, dtype=str).stack().str.startswith("=").any()


@settings(max_examples=10, phases=[Phase.generate], report_multiple_bugs=False)
@given(
    st.booleans().flatmap(small_groups), st.sampled_from(["simple_ratio", "hwig"]), st.booleans()
)
def test_any_small_study_gets_an_answer_to_every_question(tmp_path, groups, index, standardized):
    assert len(answers(study_of(groups), tmp_path, index=index, standardized=standardized)) == 5
    assert not re.search(r"\b(nan|inf)\b", Page((tmp_path / "report.html").read_text()).text)


@pytest.mark.parametrize("suffix", ["xlsx", "tex"])
def test_tables_come_in_other_formats(tmp_path, suffix):
    study = asx.simulate.fission_fusion(40, 6, 20, n_units=12, rng=1).study
    answers(study, tmp_path, tables=tmp_path, tables_format=suffix, n_permutations=99)
    if suffix == "xlsx":
        assert (
            pd.read_excel(tmp_path / "assocx.xlsx", "effort", engine="openpyxl")["sightings"].sum()
            == 800
        )
    else:
        assert "Can these data carry a network?" in (tmp_path / "assocx.tex").read_text()
        assert len(pd.read_csv(tmp_path / "assocx_indices.csv")) > 500


def test_no_table_of_an_earlier_run_is_left(example, tmp_path):
    shutil.copytree(example[0] / "tables", tmp_path, dirs_exist_ok=True)
    assert {file.stem.removeprefix("assocx_") for file in tmp_path.iterdir()} == TABLE_NAMES
    (tmp_path / "assocx_mine.csv").touch()
    answers(study_of([(1, "ab"), (1, "bc")]), tmp_path, tables=tmp_path)
    assert not (tmp_path / "assocx_lagged_rate.csv").exists()
    assert (tmp_path / "assocx_mine.csv").exists()


def test_the_page_says_when_data_are_focal_or_selected(tmp_path):
    study = asx.simulate.fission_fusion(12, 3, 20, keys_per_group=1, rng=1).study
    answers(study.isel(individual=slice(5)), tmp_path)
    text = Page((tmp_path / "report.html").read_text()).text
    assert "The data are focal" in text
    assert "between 5 selected individuals and 12 selected associates" in text


REAL = {
    "hyenas/sightings.csv": (
        "",
        [
            "Animals: 800",
            "1 row without a date",
            "71% of pairs never",
            "5.58 (",
            "2.88 (",
            "5.89 (",
        ],
    ),
    "bottlenose-whales/whale_by_day.csv": (
        "--layout individual_by_period --standardized",
        ["too sparse to draw a network from", "Reaching r = 0.8 would take", "mostly noise"],
    ),
    "roosting-birds/sightings.csv": ("", ["54% after 1 period"]),
    "hectors-dolphins/group_by_individual.csv": ("--layout gbi", ["Animals: 18", "0.558 ("]),
    "socprog-example/group_by_individual.csv": (
        "--layout gbi --index HWI",
        ["mean index is 0.194"],
    ),
    "blacktip-sharks/group_by_individual.csv": (
        "--layout gbi --attributes {}/blacktip-sharks/individuals.csv",
        ["Animals: 83", "is_female"],
    ),
    "wytham-birds/group_by_individual.csv": (
        "--layout gbi --time seconds --period group",
        ["Animals: 151", "2.33 ("],
    ),
    "wytham-birds/feeder_reads.csv": (
        "--layout detections --time Time --window 60 --period 86400",
        ["Rows read 170,770"],
    ),
}


@pytest.mark.parametrize("name", REAL)
def test_real_data_give_a_report(shared, tmp_path, name):
    options, expected = REAL[name]
    options = [word.format(shared / "data") for word in options.split()]
    text = report(tmp_path, shared / "data" / name, *options).text
    assert [phrase for phrase in expected if phrase not in text] == []
