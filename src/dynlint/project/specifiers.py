"""Turns a version or a version specifier into torch releases."""

from __future__ import annotations

import re

from dynlint.core.targets import RELEASES, Release

_PIN = re.compile(r"(?:={1,3}\s*)?v?(\d{1,4})\.(\d{1,4})(?:\.\*|[.\da-z]*(?:\+[\w.]+)?)", re.I)
_NUMBERS = r"(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d{1,4}))?"


def admitted(specifier: str) -> frozenset[Release]:
    """A release that is newer than all known ones counts as the newest. Raises ValueError."""
    specifier = specifier.strip()
    if pin := _PIN.fullmatch(specifier):
        found = {(int(pin[1]), int(pin[2]))}
    else:
        found = _in_range(f"=={specifier}.*" if specifier.isdigit() else specifier)
    return frozenset(min(release, RELEASES[-1]) for release in found if release >= RELEASES[0])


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
