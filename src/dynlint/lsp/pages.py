"""Each rule's page as a file, so that a diagnostic can link to it with no network."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from pathlib import Path

from dynlint.core.rule_info import RuleInfo


class Pages:
    """The pages, in a temporary folder that lasts as long as the server."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="dynlint-rules-")

    def link(self, code: str, rules: Iterable[RuleInfo]) -> str | None:
        path = Path(self._folder.name, f"{code}.md")
        if not path.exists():
            info = next((each for each in rules if each.code == code), None)
            if info is None:
                return None
            try:
                path.parent.mkdir(mode=0o700, exist_ok=True)  # Old temporary folders get swept.
                path.write_text(_page(info), encoding="utf-8")
            except OSError:
                return None
        return path.as_uri()

    def close(self) -> None:
        self._folder.cleanup()


def _page(info: RuleInfo) -> str:
    parts = [f"# {info.name} ({info.code})", info.summary, info.explanation.strip()]
    for title, example in (("Example", info.bad), ("Use instead", info.good)):
        if example:
            parts += [f"## {title}", f"```python\n{example.strip()}\n```"]
    return "\n\n".join(filter(None, parts)) + "\n"
