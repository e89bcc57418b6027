"""Decides which rules are reported for a file. All rules run regardless."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dynlint.core.errors import UsageError
from dynlint.core.rule_info import UNREADABLE, UNUSED_SUPPRESSION, RuleInfo
from dynlint.project.keys import Layer
from dynlint.project.nearest import did_you_mean
from dynlint.project.settings import relative_to
from dynlint.source.patterns import Patterns

_NO_MATCH = -1


def specificity(selector: str, code: str, name: str) -> int:
    """How closely a selector names a rule: 0 for ALL, most for its code or name, -1 if not."""
    if selector.lower().replace("_", "-") == name:
        return len(code)
    if selector.upper() == "ALL":
        return 0
    return len(selector) if code.upper().startswith(selector.upper()) else _NO_MATCH


def names_rule(selector: str, code: str, name: str) -> bool:
    return specificity(selector, code, name) != _NO_MATCH


def unknown_rule(selector: str, rules: Sequence[RuleInfo]) -> str | None:
    """What to say about a selector that names no rule."""
    known = [UNREADABLE, UNUSED_SUPPRESSION, *((rule.code, rule.name) for rule in rules)]
    if any(names_rule(selector, *rule) for rule in known):
        return None
    return f"unknown rule {selector!r}; {did_you_mean(selector, (w for r in known for w in r))}"


class Selection:
    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers = layers
        self._enabled: dict[str, bool] = {}
        self._per_file = [
            (layer.folder, pattern[0] == "!", Patterns([pattern.removeprefix("!")]), selectors)
            for layer in layers
            for pattern, selectors in layer.values.get("per-file-ignores", {}).items()
        ]

    def selectors(self) -> Iterator[tuple[str, str]]:
        """Each selector that the user wrote, after the place where it stands."""
        for layer in self._layers:
            for key in ("select", "extend-select", "ignore"):
                yield from ((layer.where(key), each) for each in layer.values.get(key, ()))
            for selectors in layer.values.get("per-file-ignores", {}).values():
                yield from ((layer.where("per-file-ignores"), each) for each in selectors)

    def validate(self, rules: Sequence[RuleInfo]) -> None:
        for where, selector in self.selectors():
            if problem := unknown_rule(selector, rules):
                raise UsageError(f"{where}: {problem}")

    def enables(self, code: str, name: str) -> bool:
        if code not in self._enabled:
            self._enabled[code] = code == UNREADABLE[0] or self._is_enabled(code, name)
        return self._enabled[code]

    def reports(self, code: str, name: str, path: str) -> bool:
        if code == UNREADABLE[0]:
            return True
        return self.enables(code, name) and not any(
            any(names_rule(selector, code, name) for selector in selectors)
            and patterns.covers(relative_to(path, folder) or "") != negated
            for folder, negated, patterns, selectors in self._per_file
        )

    def _is_enabled(self, code: str, name: str) -> bool:
        def closest(layer: Layer, *keys: str) -> int:
            selectors = (each for key in keys for each in layer.values.get(key, ()))
            return max((specificity(each, code, name) for each in selectors), default=_NO_MATCH)

        enabled = code != UNUSED_SUPPRESSION[0]
        for layer in self._layers:
            if "select" in layer.values:
                enabled = False
            selected, ignored = closest(layer, "select", "extend-select"), closest(layer, "ignore")
            if max(selected, ignored) != _NO_MATCH:
                enabled = selected > ignored
        return enabled
