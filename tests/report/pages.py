"""Reading a report as its reader would."""

from html.parser import HTMLParser
from pathlib import Path

from click.testing import CliRunner

from assocx.cli import main


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.plot_text, self.code, self._words = set(), [], [], "", []
        self._inside = None
        self.feed(html)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self._inside = "code" if ("id", "code") in attrs else tag
        self.links += [value for name, value in attrs if name.endswith(("src", "href"))]

    def handle_endtag(self, tag):
        self._inside = None
        self._words.append(" ")

    def handle_data(self, data):
        if self._inside == "text":
            self.plot_text.append(data)
        elif self._inside == "code":
            self.code += data
        elif self._inside != "style":
            self._words.append(data)


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def report(folder, *arguments):
    out = Path(folder, "report.html")
    run("report", *arguments, "--out", out)
    return Page(out.read_text(encoding="utf-8"))
