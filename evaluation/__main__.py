"""Scores dynlint against recorded runs of torch 2.13, and prints the tables of docs/accuracy.md.

It needs no torch. Packages are fetched with pip and repositories with git, and none is run.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from evaluation import crawl, sets
from evaluation.scores import Findings, Verdicts

_ALL = (
    sets.repositories,
    sets.sites,
    sets.programs,
    sets.packages,
    crawl.crawl,
    crawl.crawl_export,
)
SETS = {each.__name__: each for each in _ALL}
PAGES = (sets.HERE.parent / "README.md", sets.HERE.parent / "docs" / "accuracy.md")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS, help="score these sets")
    parser.add_argument("--show", action="store_true", help="list each miss")
    parser.add_argument(
        "--write", action="store_true", help="update those rows of README.md and docs/accuracy.md"
    )
    parser.add_argument(
        "--clones", type=Path, help="a folder of git clones named OWNER+NAME, in place of GitHub"
    )
    options = parser.parse_args()
    rows = [row for name in options.only for row in SETS[name](options.clones)]
    for kind in (Verdicts, Findings):
        if own := [(title, score) for title, score in rows if type(score) is kind]:
            print(f"| {kind.TITLE} | {' | '.join(kind.COLUMNS)} |")
            print("|---|" + "--:|" * len(kind.COLUMNS))
            for title, score in own:
                print(table_row(title, score))
            print()
    for _, score in rows if options.show else ():
        for name, miss in score.misses.items():
            print(f"{name}: {miss}")
    for page in PAGES if options.write else ():
        update_rows(page, [table_row(title, score) for title, score in rows])


def table_row(title: str, score: Verdicts | Findings) -> str:
    return f"| {title} | {' | '.join(score.cells())} |"


def update_rows(page: Path, rows: list[str]) -> None:
    """Each row replaces the page's row with the same first cell."""
    by_title = {row.partition(" | ")[0]: row for row in rows}
    lines = page.read_text(encoding="utf-8").splitlines()
    text = "".join(f"{by_title.get(line.partition(' | ')[0], line)}\n" for line in lines)
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
