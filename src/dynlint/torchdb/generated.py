"""Reads a table that was written from runs of torch: names, grouped by releases."""

from __future__ import annotations

from functools import cache

from dynlint.torchdb.spelling import public_name
from dynlint.torchdb.tables import table
from dynlint.torchdb.verdicts import Releases, parse_releases


@cache
def _members(table_name: str, owner: str) -> dict[str, Releases]:
    return {
        member: parse_releases(releases)
        for releases, owners in table(table_name)["releases"].items()
        for member in owners.get(owner, "").split()
    }


@cache
def releases_listing(table_name: str, name: str) -> Releases:
    owner, _, member = public_name(name).rpartition(".")
    return _members(table_name, owner).get(member, frozenset())
