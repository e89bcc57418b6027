"""Turns a version or a version specifier into torch releases."""

from __future__ import annotations

import re

from dynlint.core.targets import RELEASES, Release, release_name

_PIN = re.compile(r"(?:={1,3}\s*)?v?(\d{1,4})\.(\d{1,4})(?:\.\*|[.\da-z]*(?:\+[\w.]+)?)", re.I)
_NUMBERS = r"(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d{1,4}))?"


def admitted(specifier: str) -> frozenset[Release]:
    """A release that is newer than all known ones counts as the newest. Raises ValueError."""
    return frozenset(min(each, RELEASES[-1]) for each in _named(specifier) if each >= RELEASES[0])


def beyond_tables(specifier: str) -> str:
    """What to say if it admits only releases that are newer than all known ones."""
    oldest, newest = min(_named(specifier), default=RELEASES[0]), RELEASES[-1]
    if oldest <= newest:
        return ""
    return (
        f"{release_name(oldest)} is newer than dynlint knows, so {release_name(newest)} stands in"
    )


def from_poetry(constraint: str) -> str:
    """Poetry's `^2.1`, `~2.1`, `2.*` and space-separated bounds, as a standard specifier."""
    clauses = []
    for operator, version in re.findall(r"([~^<>=!]*)\s*([^\s,~^<>=!]+)", constraint):
        major, minor = f"{version}.".split(".")[:2]
        if operator == "~" and minor:
            clauses.append(f">={version},=={major}.{minor}.*")
        elif operator in ("^", "~"):
            clauses.append(f">={version},=={major}.*")
        elif version != "*":
            clauses.append(f"{'==' if operator in ('', '=') else operator}{version}")
    return ",".join(clauses)


def _named(specifier: str) -> set[Release]:
    specifier = specifier.strip()
    if pin := _PIN.fullmatch(specifier):
        return {(int(pin[1]), int(pin[2]))}
    return _in_range(f"=={specifier}.*" if specifier.isdigit() else specifier)


def _in_range(specifier: str) -> set[Release]:
    from packaging.specifiers import SpecifierSet

    # A build label, as in ">=2.1.0+cu118", says nothing about the release.
    specifier = re.sub(r"\+[\w.]+", "", specifier)
    wanted = SpecifierSet(specifier)
    named = [[int(part or 0) for part in parts] for parts in re.findall(_NUMBERS, specifier)]
    releases = {*RELEASES, *((major, minor + up) for major, minor, _ in named for up in (0, 1))}
    patches = {0, *(patch + up for *_, patch in named for up in (0, 1))}
    return {
        (major, minor)
        for major, minor in releases
        if any(wanted.contains(f"{major}.{minor}.{patch}") for patch in patches)
    }
