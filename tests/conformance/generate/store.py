"""Read and write a generated table: names, grouped by the releases that they hold for."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from tests.conformance.tables.claims import covers, read_toml
from tests.conformance.tables.spelling import spell_names, spell_releases


def read_table(path: Path) -> dict[int, set[str]]:
    """The names, by the minor number of each recorded release."""
    stored = read_toml(path)
    return {
        minor: {
            f"{owner}.{member}"
            for releases, owners in stored["releases"].items()
            if covers(releases, minor)
            for owner, members in owners.items()
            for member in members.split()
        }
        for minor in (int(release.split(".")[1]) for release in stored["recorded"].split())
    }


def write_table(path: Path, names: dict[int, Collection[str]]) -> None:
    """Keeps the comment that the file starts with."""
    recorded = sorted(names)
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in set().union(*names.values()):
        owner, _, member = name.rpartition(".")
        releases = spell_releases([minor for minor in recorded if name in names[minor]], recorded)
        groups[releases][owner].append(member)
    blocks = [
        path.read_text(encoding="utf-8").partition("\n\n")[0],
        f'recorded = "{" ".join(f"2.{minor}" for minor in recorded)}"',
        "[releases]",
    ]
    for releases, owners in sorted(groups.items(), key=lambda item: (item[0] != "all", item[0])):
        rows = [spell_names(json.dumps(owner), owners[owner]) for owner in sorted(owners)]
        blocks.append("\n".join([f'[releases."{releases}"]', *rows]))
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
