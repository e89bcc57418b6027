"""What one `dynlint check` was asked to do."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

from dynlint.core.errors import UsageError
from dynlint.project.keys import FLAG_NAMES, KEYS

_CONFLICTS = (
    ("config", "isolated"),
    ("statistics", "readiness"),
    ("add_ignores", "fix"),
    ("write_baseline", "add_ignores"),
    ("write_baseline", "prune_baseline"),
    ("write_baseline", "no_baseline"),
    ("prune_baseline", "no_baseline"),
    ("diff", "write_baseline"),
    ("diff", "prune_baseline"),
    ("diff", "statistics"),
    ("diff", "readiness"),
    ("diff", "require_ready"),
    *product(
        ("since", "since_torch"), ("fix", "diff", "add_ignores", "write_baseline", "prune_baseline")
    ),
)


class Invocation(NamedTuple):
    paths: list[str]
    settings: Mapping[str, object]
    """The flags that are also keys of a settings file."""
    whole_project: bool
    stdin_filename: str | None
    config: str | None
    isolated: bool
    fix: bool
    diff: bool
    unsafe_fixes: bool
    add_ignores: bool
    since: str | None
    since_torch: str | None
    no_baseline: bool
    write_baseline: bool
    prune_baseline: bool
    output_file: str | None
    statistics: bool
    readiness: bool
    require_ready: bool
    quiet: bool
    exit_zero: bool
    show_settings: bool
    jobs: int | None
    no_cache: bool

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Invocation:
        """From the flags by parameter name. Raises UsageError for flags that conflict."""
        given = {key: values.get(FLAG_NAMES.get(key, key).replace("-", "_")) for key in KEYS}
        fields = {
            **values,
            "paths": list(values["paths"] or ()),
            "settings": {key: value for key, value in given.items() if value not in (None, [])},
        }
        invocation = cls._make(fields[name] for name in cls._fields)
        # These two flags are what the hook entries of dynlint 0.1 pass, with the changed files.
        if values["force_exclude"] and values["follow_calls"] and not invocation.reads_stdin:
            invocation = invocation._replace(whole_project=True)
        invocation._validate()
        return invocation

    @property
    def reads_stdin(self) -> bool:
        return "-" in self.paths or self.stdin_filename is not None

    @property
    def compares(self) -> bool:
        return self.since is not None or self.since_torch is not None

    @property
    def edits(self) -> bool:
        return (self.fix or self.add_ignores) and not self.diff

    def _validate(self) -> None:
        given = {name for name, value in self._asdict().items() if value not in (None, False)}
        for pair in _CONFLICTS:
            if given.issuperset(pair):
                first, second = (f"--{name.replace('_', '-')}" for name in pair)
                raise UsageError(f"{first} cannot be used with {second}")
        if self.reads_stdin and self.since is not None:
            raise UsageError("--since cannot be used with standard input")
        if self.reads_stdin and (self.whole_project or self.paths not in ([], ["-"])):
            raise UsageError("standard input cannot be checked together with other paths")
