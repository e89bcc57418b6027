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


@cache
def names_in(table_name: str, group: str) -> frozenset[str]:
    """The dotted names that a table lists under `group`, for any release."""
    return frozenset(
        f"{owner}.{member}".removeprefix(f"{group}.")
        for owners in table(table_name)["releases"].values()
        for owner, members in owners.items()
        if f"{owner}.".startswith(f"{group}.")
        for member in members.split()
    )
