"""A static linter for code that breaks TorchDynamo.

The names in `__all__` are the whole public API; docs/api.md describes them.
"""

from __future__ import annotations

import os
from importlib import import_module

# Not from `typing`: under `python -m dynlint`, that could be a file of the linted project.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Literal

    from dynlint.core.errors import UsageError
    from dynlint.core.findings import Finding
    from dynlint.core.readiness import Readiness
    from dynlint.workspace.batch import Outcome

    _Path = str | os.PathLike[str]
    _Paths = _Path | Iterable[_Path]

__version__ = "0.2.0"
__all__ = ["Finding", "Readiness", "UsageError", "__version__", "check", "readiness"]

_LAZY = {
    "Finding": "dynlint.core.findings",
    "Readiness": "dynlint.core.readiness",
    "UsageError": "dynlint.core.errors",
}


def check(
    paths: _Paths | None = None,
    *,
    commands: Sequence[str] | None = None,
    select: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    target_torch: str | None = None,
    mode: Literal["compile", "fullgraph", "export", "onnx"] | None = None,
    dynamic: bool | None = None,
    dynamic_axes: Sequence[str] | None = None,
    dynamo_flags: Sequence[str] | None = None,
    roots: Literal["modules", "explicit"] | None = None,
    entry_points: Sequence[str] | None = None,
    python: _Path | None = None,
    search_paths: Sequence[_Path] | None = None,
    follow_calls: bool | None = None,
    use_baseline: bool = True,
    config: _Path | None = None,
    isolated: bool = False,
) -> list[Finding]:
    """The findings that `dynlint PATH ...` would report, sorted by location.

    With no paths, that is what the commands reach, or else the current folder. An argument that is
    None is left to the project's settings. Nothing is printed or written.
    Raises UsageError for a bad path or setting, and RuntimeError for a fault in a rule.
    """
    return _lint(**locals()).findings


def readiness(
    paths: _Paths | None = None,
    *,
    commands: Sequence[str] | None = None,
    target_torch: str | None = None,
    mode: Literal["compile", "fullgraph", "export", "onnx"] | None = None,
    dynamic: bool | None = None,
    dynamic_axes: Sequence[str] | None = None,
    dynamo_flags: Sequence[str] | None = None,
    roots: Literal["modules", "explicit"] | None = None,
    entry_points: Sequence[str] | None = None,
    python: _Path | None = None,
    search_paths: Sequence[_Path] | None = None,
    follow_calls: bool | None = None,
    config: _Path | None = None,
    isolated: bool = False,
) -> list[Readiness]:
    """The verdicts that `dynlint --readiness PATH ...` would give. It raises as `check` does."""
    return list(_lint(**locals(), use_baseline=False, verdicts=True).models)


def _lint(
    paths: _Paths | None,
    config: _Path | None,
    isolated: bool,
    use_baseline: bool,
    verdicts: bool = False,
    **settings: object,
) -> Outcome:
    from dynlint.workspace.linting import lint

    outcome = lint(
        [paths] if isinstance(paths, (str, os.PathLike)) else paths,
        {key.replace("_", "-"): value for key, value in settings.items() if value is not None},
        config=None if config is None else os.fspath(config),
        isolated=isolated,
        use_baseline=use_baseline,
        verdicts=verdicts,
        shows_findings=not verdicts,
        cache=False,
        jobs=1,
    )
    if outcome.errors:
        path, message = outcome.errors[0]
        raise RuntimeError(f"internal error while checking {path}: {message}")
    return outcome


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
