"""File names and source text stay text in every format."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dynlint.core.changes import Changes, VerdictChange
from dynlint.core.findings import Note, Step
from dynlint.core.fixes import Edit, Fix
from dynlint.core.overview import ModuleVerdict, Overview, Stop
from dynlint.core.readiness import Blocker, Caveat, Gap, Readiness
from dynlint.core.targets import Target
from dynlint.project.keys import OUTPUT_FORMATS
from dynlint.report.render import render
from dynlint.report.summary import summary
from dynlint.report.tables.readiness import render_readiness
from dynlint.report.text import printable
from tests.report.samples import ROOT, at, finding, report

AWKWARD = [
    *("\x1b[2J", "\x9b", "\x07", "\x08", "\r", "\n", "\n\n", "\t", "\u2028", "\u202e", "\udce9"),
    *("::error::", "##[error]", "##vso[task]", "#", "%0A", "%", ",line=9", ":", " ", "é模😀"),
    *("<img src=x>", "</pre>", "]]>", "&amp;", "`", "```", "|", "\\", "[a](b)", "*a*", "_a_"),
    *("~~a~~", "\uffff", '"', "a"),
]
texts = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map("".join)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def everywhere(text, copies=1):
    """A report with `text` in every field that can hold a user's words."""
    path = f"{ROOT}/{text}.py"
    place = at(1, 1, 1, 2, path)
    item = finding(
        place,
        message=text,
        suggestion=text,
        fix=Fix("unsafe", text, (Edit(place, text.encode(errors="replace").decode()),), text),
        evidence=(Note(text, place),),
        trace=(Step(text, place), Step(text, place)),
        roots=(f"{text}a",),
    )
    blockers, stops = (Blocker("tensor-branch", place, text),), (Stop("tensor-branch", place),)
    overview = Overview(stops=stops, modules=(ModuleVerdict(text, text, "blocked", stops),))
    doubts = (Caveat(text, blockers),), (Gap(text, place, text),)
    site = Readiness(text, place, blockers, "site", *doubts, text, overview=overview)
    return report(
        *[item] * copies,
        overrides={path: f"a{text}".encode(errors="surrogateescape")},
        target=Target(origin=text),
        models=(Readiness("Net", place, blockers), site, site._replace(blockers=())),
        changes=Changes(text, (item,), (item,), (), (VerdictChange(None, site),), {}),
    )


def assert_inert(output):
    output.encode()
    assert all(line.isprintable() for line in output.split("\n"))
    assert not re.search(r"##(vso)?\[|^\s*::", output, re.MULTILINE)


@pytest.mark.parametrize("output_format", [name for name in OUTPUT_FORMATS if name != "github"])
@quick
@given(text=texts)
def test_no_terminal_or_log_acts_on_the_output(output_format, text):
    assert_inert(render(output_format, everywhere(text)))


@quick
@given(texts, st.integers(40, 60))
def test_wrapping_starts_no_line_with_a_log_command(text, width):
    assert_inert(render("full", everywhere(f"{text} " * 12)._replace(width=width)))


@quick
@given(texts)
def test_the_page_has_the_same_tags_whatever_the_text(text):
    def tags(text):
        found, parser = set(), HTMLParser()
        parser.handle_starttag = lambda tag, fields: found.add((tag, *dict(fields)))
        parser.feed(render("html", everywhere(text)))
        return found - {("code",), ("span", "class"), ("mark", "class")}

    assert tags(text) <= tags("b\n")


@quick
@given(texts)
def test_the_summary_and_the_readiness_table_are_inert_too(text):
    assert_inert(summary(everywhere(text, copies=10)))
    assert_inert(render_readiness(everywhere(text), "full"))


@quick
@given(texts)
def test_github_gets_one_command_with_the_intended_properties(text):
    output = render("github", everywhere(text))
    command = re.fullmatch(r"::error ([^:]*)::(.*)\n", output)
    assert_inert(output.removeprefix("::"))
    properties = [pair.split("=", 1) for pair in command[1].split(",")]
    assert [key for key, _ in properties] == [
        "title",
        "file",
        "line",
        "endLine",
        "col",
        "endColumn",
    ]
    assert printable(unquote(properties[1][1])) == printable(f"{text}.py")
    assert unquote(command[2]).split("\n")[0] == printable(text)


@quick
@given(texts)
def test_json_is_ascii_and_loses_nothing(text):
    output = render("json", everywhere(text))
    (item,) = json.loads(output)
    assert output.isascii()
    assert (item["filename"], item["message"]) == (f"{ROOT}/{text}.py", text)


@quick
@given(texts)
def test_reports_for_services_hold_only_valid_unicode(text):
    for output_format in ("sarif", "gitlab"):
        value = json.loads(render(output_format, everywhere(text)))
        assert not re.search("[\ud800-\udfff]", json.dumps(value, ensure_ascii=False))


@quick
@given(texts)
def test_junit_is_well_formed(text):
    root = ElementTree.fromstring(render("junit", everywhere(text)))
    assert [each.get("message") for each in root.iter("failure")] == [printable(text)]


def elements(markdown):
    """The HTML elements that a page ends up with, but for inline code."""
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: found.append(tag)
    parser.feed(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))
    return [tag for tag in found if tag != "code"]


@quick
@given(texts)
def test_markdown_has_the_same_elements_whatever_the_text(text):
    for page in (lambda r: render("markdown", r), lambda r: render_readiness(r, "markdown")):
        assert elements(page(everywhere(text))) == elements(page(everywhere("plain")))


@quick
@given(st.text())
def test_printable_changes_nothing_the_second_time(text):
    assert printable(printable(text)) == printable(text)


def test_printable_keeps_ordinary_text_and_spells_out_the_rest():
    assert printable("é 模\u3000😀 a\\b") == "é 模\u3000😀 a\\b"
    assert printable("a\nb\x1b[2J\u202ecaf\udce9") == r"a\nb\x1b[2J\u202ecaf\xe9"
