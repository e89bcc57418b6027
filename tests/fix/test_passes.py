import json
import re
from pathlib import Path

import pytest

from dynlint.core.findings import Finding
from dynlint.core.fixes import Fix
from dynlint.fix import checked
from dynlint.fix.passes import fix_files
from dynlint.source.file import read_lines
from tests.fix.spans import edit


class Linter:
    """Reports each match of a pattern, with a fix that puts its template in place."""

    def __init__(self, templates, grade="safe", header="", cell=0):
        self.templates, self.grade, self.header, self.cell = templates, grade, header, cell
        self.runs = 0

    def __call__(self, paths, contents):
        self.runs += 1
        return [finding for path in paths for finding in self.lint(path, contents.get(path))]

    def lint(self, path, data):
        text = "\n".join(read_lines(path, self.cell, data))
        for pattern, template in self.templates.items():
            for match in re.finditer(f"(?=({pattern}))", text):
                edits = [edit(text, *match.span(1), match.expand(template), path, self.cell)]
                if self.header not in text:
                    edits.append(edit(text, 0, 0, self.header, path, self.cell))
                fix = Fix(self.grade, "rewrite it", tuple(edits))
                yield Finding("DYN999", "old", "break", "error", "old", edits[0].location, fix=fix)


@pytest.fixture
def write(tmp_path):
    def write(text, name="m.py"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


def fix(linter, *paths, unsafe=False):
    return fix_files(linter(paths, {}), linter, files=paths, unsafe=unsafe)


def test_fixes_are_made_in_memory_with_a_shared_import_once(write):
    path = write("a = old\nb = old\n")
    outcome = fix(Linter({"old": "math.pi"}, header="import math\n"), path)
    assert outcome.changes == {
        path: (b"a = old\nb = old\n", b"import math\na = math.pi\nb = math.pi\n")
    }
    assert (outcome.fixed, outcome.problems) == (2, [])
    assert Path(path).read_text() == "a = old\nb = old\n"


@pytest.mark.parametrize(
    ("grade", "unsafe", "fixed"),
    [("safe", False, 1), ("unsafe", False, 0), ("unsafe", True, 1), ("suggestion", True, 0)],
)
def test_the_grade_decides_what_is_applied(write, grade, unsafe, fixed):
    outcome = fix(Linter({"old": "new"}, grade), write("old\n"), unsafe=unsafe)
    assert outcome.fixed == len(outcome.changes) == fixed


def test_overlapping_fixes_take_several_passes_and_a_second_run_changes_nothing(write):
    linter = Linter({r"old\((.*)\)": r"new(\2)"})
    path = write("old(old(old(1)))\n")
    outcome = fix(linter, path)
    assert (outcome.changes[path].after, outcome.fixed) == (b"new(new(new(1)))\n", 3)
    assert fix(linter, write("new(new(new(1)))\n")) == ({}, 0, [])


def test_different_insertions_at_one_place_each_see_the_other(write):
    first = Linter({"one": "1"}, header="import a\n")
    second = Linter({"two": "2"}, header="import b\n")
    path = write("x = one\ny = two\n")
    outcome = fix(lambda *given: first(*given) + second(*given), path)
    assert outcome.changes[path].after == b"import b\nimport a\nx = 1\ny = 2\n"


def test_a_thousand_fixes_take_one_pass_and_one_parse(write, monkeypatch):
    parsed = []
    real = checked.read_source
    monkeypatch.setattr(checked, "read_source", lambda *a: parsed.append(a[1]) or real(*a))
    linter = Linter({"old": "new"}, header="import new\n")
    assert fix(linter, write("a = old\n" * 1000)).fixed == 1000
    assert parsed == [b"import new\n" + b"a = new\n" * 1000]
    assert linter.runs == 3


def test_a_fix_that_would_not_parse_is_left_out_alone(write):
    path = write("a = old\nb = bad\nc = old\n")
    outcome = fix(Linter({"bad": "(", "old": "new", "ad": "ee"}), path)
    assert outcome.changes[path].after == b"a = new\nb = bee\nc = new\n"

    outcome = fix(Linter({"bad": "(", "old": "new"}), path)
    assert outcome.changes[path].after == b"a = new\nb = bad\nc = new\n"
    (problem,) = outcome.problems
    assert problem.startswith(f"{path}:2: old not fixed: the result would not parse")


def test_fixes_that_never_settle_leave_their_file_alone(write):
    endless, good = write("x = grow\n"), write("old\n", "good.py")
    outcome = fix(Linter({"grow": "1 + grow", "old": "new"}), endless, good)
    assert (list(outcome.changes), outcome.fixed) == ([good], 1)
    assert outcome.problems == [f"{endless}: not fixed: its fixes had not settled after 50 passes"]


def test_only_the_files_given_are_edited(write):
    given, reached = write("old\n"), write("old\n", "reached.py")
    linter = Linter({"old": "new"})

    def follow_calls(paths, contents):
        return linter([*paths, reached], contents)

    assert list(fix(follow_calls, given).changes) == [given]


def test_a_fix_that_another_files_fix_makes_possible_is_applied(write):
    caller, helper = write("old\n"), write("old\n", "helper.py")

    def relint(paths, contents):
        found = Linter({"old": "new"})(paths, contents)
        if contents.get(caller) == b"new\n":
            return found
        return [f._replace(fix=None) if f.location.path == helper else f for f in found]

    assert set(fix(relint, caller, helper).changes) == {caller, helper}


def test_stale_findings_are_never_applied_to_a_file_edited_since(write):
    linter = Linter({"old": "new"})
    path = write("a = old\n")
    stale = linter([path], {})
    write("keep = 1\na = old\n")
    outcome = fix_files(stale, linter, files=[path], unsafe=False)
    assert outcome.changes[path].after == b"keep = 1\na = new\n"


def test_standard_input_is_fixed_without_a_file():
    linter, overrides = Linter({"old": "new"}), {"/nowhere/m.py": b"old\n"}
    found = linter(list(overrides), overrides)
    outcome = fix_files(found, linter, files=overrides, unsafe=False, overrides=overrides)
    assert outcome.changes == {"/nowhere/m.py": (b"old\n", b"new\n")}


def test_a_file_with_two_names_is_fixed_once(write, tmp_path):
    path = write("old\n")
    (tmp_path / "z.py").symlink_to(path)
    outcome = fix(Linter({"old": "new"}), path, str(tmp_path / "z.py"))
    assert (list(outcome.changes), outcome.fixed) == ([path], 1)


def test_a_read_only_file_is_not_fixed(write):
    path = write("old\n")
    Path(path).chmod(0o444)
    problem = f"{path}: not fixed: the file is read-only"
    assert fix(Linter({"old": "new"}), path) == ({}, 0, [problem])


@pytest.mark.parametrize(
    ("header", "generated"),
    [
        ("# @generated\n", True),
        ("#!/bin/python\n\n#   This file was automatically generated from a.py.\n", True),
        ('"""Layers."""\n\n# AUTOGENERATED! DO NOT EDIT!\n', True),
        ("# Generated by a compiler\n", True),
        ('"""Scores images generated by a GAN. These do not modify their inputs."""\n', False),
        ("# Samples generated by the model\n", False),
        ("a = 1\n# Do not edit this constant.\n", False),
    ],
)
def test_a_generated_file_is_not_fixed(write, header, generated):
    outcome = fix(Linter({"old": "new"}), write(f"{header}old\n"))
    assert outcome.fixed == (not generated)
    assert ["is generated" in problem for problem in outcome.problems] == [True] * generated


@pytest.mark.parametrize(
    ("source", "linter", "expected"),
    [
        ("!ls\na = old", Linter({"old": "new"}, cell=1), "!ls\na = new"),
        ("%%time\na = old", Linter({"old": "new"}, cell=1), "%%time\na = new"),
        ("%%time\na = old", Linter({"old": "new"}, header="import new\n", cell=1), None),
        ("if old:\n    !ls", Linter({"if old:\n.*": "pass"}, cell=1), None),
    ],
)
def test_a_notebook_is_fixed_unless_a_magic_would_suffer(write, source, linter, expected):
    path = write(json.dumps({"cells": [{"cell_type": "code", "source": source}]}), "m.ipynb")
    outcome = fix(linter, path)
    results = [
        json.loads(change.after)["cells"][0]["source"] for change in outcome.changes.values()
    ]
    assert results == ([expected] if expected else [])
    assert ["magic" in problem for problem in outcome.problems] == ([] if expected else [True])
