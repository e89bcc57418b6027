"""The variables of a running call, which can be rewound to follow another path."""

from __future__ import annotations

from dynlint.infer.domain.lattice import join
from dynlint.infer.domain.values import Value

Changes = dict[str, Value]


class Variables:
    __slots__ = ("leftovers", "trail", "variables")

    variables: Changes
    leftovers: Changes
    """Variables of paths that have ended, which closures may still read."""
    trail: list[tuple[str, Value | None]]

    def set(self, name: str, value: Value) -> None:
        self.trail.append((name, self.variables.get(name)))
        self.variables[name] = value

    def mark(self) -> int:
        return len(self.trail)

    def changes_since(self, mark: int) -> Changes:
        variables = self.variables
        return {name: variables[name] for name, _ in self.trail[mark:]}

    def undo(self, mark: int) -> Changes:
        """Go back to `mark`, in time that depends on what changed and not on what exists."""
        trail, variables = self.trail, self.variables
        changes: Changes = {}
        if len(trail) == mark:
            return changes
        while len(trail) > mark:
            name, old = trail.pop()
            if name not in changes:
                changes[name] = variables[name]
            if old is None:
                del variables[name]
            else:
                variables[name] = old
        self.leftovers.update(changes)
        return changes

    def merge(self, paths: list[Changes]) -> None:
        """Continue from the end of any one of `paths`."""
        if not paths:
            return
        merged, on_some = _joined(paths)
        for name, value in merged.items():
            if name in on_some:
                old = self.variables.get(name)
                if old is not None:
                    value = join(old, value)
                elif "." in name:
                    continue
            self.set(name, value)


def _joined(paths: list[Changes]) -> tuple[Changes, set[str]]:
    """What the paths set, and the names that only some of them do."""
    merged = paths[0].copy()
    on_some: set[str] = set()
    for path in paths[1:]:
        on_some |= merged.keys() ^ path.keys()
        for name, value in path.items():
            merged[name] = join(merged[name], value) if name in merged else value
    return merged, on_some
