import re
import shlex
from pathlib import Path

import pytest

import assocx as asx
from tests.report.pages import run

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if re.search(r"^```python$|^assocx .*--example", page.read_text(encoding="utf-8"), re.MULTILINE)
]


@pytest.mark.filterwarnings("ignore::assocx.errors.DataWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, tmp_path, monkeypatch):
    """Python blocks in order, and every `assocx` command whose input the page has made."""
    monkeypatch.chdir(tmp_path)
    names, ran = {}, 0
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            ran += 1
            continue
        for line in code.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words[:1] == ["assocx"] and (words[2].startswith("-") or Path(words[2]).exists()):
                run(*words[1:])
                ran += 1
    assert ran


def test_the_reference_lists_every_public_name():
    listed = set(
        re.findall(r"^::: assocx\.(\w+)$", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    )
    for name in asx.__all__:
        value = getattr(asx, name)
        assert getattr(value, "__module__", value.__name__).split(".")[1] in listed
