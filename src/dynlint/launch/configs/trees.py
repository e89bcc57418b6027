"""Makes and changes config trees as OmegaConf does. No function changes its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from dynlint.launch import data
from dynlint.launch.annotations import (
    CustomType,
    DictType,
    ListType,
    Record,
    TupleType,
    Type,
    UnionType,
    without_none,
)
from dynlint.launch.configs.grammar import split_key
from dynlint.launch.configs.interpolation import Path, Resolvers, key_in, lookup
from dynlint.launch.configs.structured import (
    MISSING,
    Structured,
    is_interpolation,
    is_missing,
    leaf,
    structured,
    type_of,
)
from dynlint.launch.context import Context
from dynlint.launch.conversion import mismatch, no_such
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain


def load(path: str, context: Context) -> object:
    """`OmegaConf.load`."""
    return as_tree(context.load(path, "omegaconf"), path)


def as_tree(loaded: object, name: str) -> object:
    if not isinstance(loaded, (dict, list, type(None))):
        raise NotUnderstood(f"{name} holds neither a mapping nor a list")
    return {} if loaded is None else loaded


def merge(trees: Sequence[object], resolvers: Resolvers, *, is_struct: bool = False) -> object:
    """`OmegaConf.merge`. A first tree that `is_struct` takes no new keys."""
    if not all(isinstance(tree, (dict, list)) for tree in trees):
        raise NotUnderstood("one of the merged configs isn't known")
    editor = _Editor(trees[0], resolvers, is_struct)
    for tree in trees[1:]:
        editor.merged(editor.tree, tree, (), "any")
    return editor.tree


def update(
    tree: object,
    key: str,
    value: object,
    resolvers: Resolvers,
    *,
    merges: bool = True,
    is_struct: bool = False,
    force_add: bool = False,
) -> object:
    """`OmegaConf.update`. With `merges` off, it is an assignment."""
    editor = _Editor(tree, resolvers, is_struct, force_add)
    editor.update(key, value, merges)
    return editor.tree


def with_dotlist(
    tree: object, words: Sequence[str], resolvers: Resolvers, *, is_struct: bool = False
) -> object:
    """`merge_with_dotlist`. On an empty dict, it is `from_dotlist` or `from_cli`."""
    editor = _Editor(tree, resolvers, is_struct)
    for word in words:
        key, _, text = word.partition("=")
        editor.update(key, data.parse(text, "omegaconf", word), merges=True)
    return editor.tree


def copied(value: object, depth: int = 0) -> Any:
    if depth > 2 * data.MAX_DEPTH:
        raise NotUnderstood("the config is nested too deeply")
    if isinstance(value, dict):
        entries = {key: copied(item, depth + 1) for key, item in value.items()}
        return Structured(value.record, entries) if isinstance(value, Structured) else entries
    if isinstance(value, list) or type(value) is tuple:
        return [copied(item, depth + 1) for item in value]
    return value


class _Editor:
    """Changes its own copy in place, since a merge follows interpolations in what it has so far."""

    def __init__(
        self, tree: object, resolvers: Resolvers, is_struct: bool, force_add: bool = False
    ) -> None:
        self.tree, self.resolvers = copied(tree), resolvers
        self.is_struct, self.force_add = is_struct, force_add

    def update(self, dotted: str, value: object, merges: bool) -> None:
        *parts, last = split_key(dotted)
        if len(parts) > data.MAX_DEPTH:
            raise NotUnderstood("a key is nested too deeply")
        node, path = self.tree, tuple[object, ...]()
        annotation: Type = "any"
        for part in parts:
            key = self._key(node, part, path)
            annotation = type_of(node, key, annotation)
            found = lookup(self.tree, (*path, key), self.resolvers)
            held = node[key] if found else None
            if isinstance(held, (dict, list)):
                node, path = held, (*path, key)
            elif found and isinstance(found.value, (dict, list)):
                raise NotUnderstood(
                    f"releases of OmegaConf differ on {dotted}, as {part} is {held}"
                )
            elif found and not is_plain(found.value) and not is_missing(held):
                raise NotUnderstood(f"{dotted} lies in a value that isn't known")
            else:
                node[key] = self.fresh({}, (*path, key), annotation)
                node, path = node[key], (*path, key)
        key = self._key(node, last, path)
        annotation, path = type_of(node, key, annotation), (*path, key)
        old = None if key_in(node, key) is None else node[key]
        if merges and isinstance(value, (dict, list)) and not is_interpolation(old):
            node[key] = self.merged(old, value, path, annotation)
        else:
            node[key] = self.fresh(value, path, annotation)

    def merged(self, old: object, new: object, path: Path, annotation: Type) -> object:
        if is_interpolation(old) and (is_missing(new) or isinstance(new, (dict, list))):
            found = lookup(self.tree, path, self.resolvers)
            # A reference that leads nowhere is replaced, but a resolver may give a mapping.
            is_lost = found is None or (isinstance(found.value, Unknown) and ":" not in str(old))
            is_lost |= found is not None and found.path == path[: len(found.path or ())]
            if found and not is_lost and (isinstance(found.value, (dict, list)) or new != MISSING):
                old = copied(found.value)
        if is_missing(new):
            return old
        if isinstance(new, dict) and not is_plain(old):
            return old if isinstance(old, Unknown) else Unknown(f"{_shown(path)} isn't known")
        if not isinstance(old, (dict, list)) or not isinstance(new, (dict, list)):
            return self.fresh(new, path, annotation)
        if isinstance(old, list) != isinstance(new, list):
            raise Refused(f"{_shown(path)}: a list and a mapping can't be merged")
        if isinstance(old, list):
            old[:] = self.fresh(new, path, annotation)
            return old
        assert isinstance(new, dict)
        if isinstance(new, Structured):
            old = Structured(new.record, old)
            self.tree = self.tree if path else old
        for key, value in new.items():
            inner = type_of(old, key, annotation)
            if key in old:
                old[key] = self.merged(old[key], value, (*path, key), inner)
            else:
                self._check_new(old, key, path, is_declared=isinstance(new, Structured))
                old[key] = self.fresh(value, (*path, key), inner)
        return old

    def fresh(self, value: object, path: Path, annotation: Type) -> Any:
        """What is stored where nothing of the old value is kept."""
        wanted = without_none(annotation)
        is_free = wanted == "any" or isinstance(wanted, (Unknown, CustomType))
        if isinstance(wanted, UnionType):
            is_free = not all(isinstance(each, str) for each in wanted.members)
        if isinstance(value, Structured) or (is_free and isinstance(value, (dict, list))):
            return copied(value)
        if isinstance(value, dict) and isinstance(wanted, Record):
            return self.merged(structured(wanted), value, path, wanted)
        if isinstance(value, dict) and isinstance(wanted, DictType):
            return {
                leaf(key, wanted.key): self.fresh(item, (*path, key), wanted.value)
                for key, item in value.items()
            }
        if isinstance(value, (list, tuple)) and isinstance(wanted, (ListType, TupleType)):
            item_type = type_of(value, 0, wanted)
            return [self.fresh(item, (*path, at), item_type) for at, item in enumerate(value)]
        try:
            if isinstance(value, (dict, list)):
                raise mismatch(value, "of the field's type")
            return leaf(copied(value), annotation)
        except Refused as error:
            raise Refused(f"{_shown(path)}: {error}") from None

    def _key(self, node: object, part: str, path: Path) -> Any:
        if (key := key_in(node, part)) is not None:
            return key
        if isinstance(node, list):
            raise Refused(f"{_shown(path)} is a list with no item {part}")
        if not isinstance(node, dict):
            raise NotUnderstood("the config isn't known")
        self._check_new(node, part, path, is_declared=False)
        return part

    def _check_new(
        self, node: dict[Any, object], key: object, path: Path, is_declared: bool
    ) -> None:
        if isinstance(node, Structured) and key in node.record.fields:
            return
        if not (self.force_add or is_declared) and (self.is_struct or isinstance(node, Structured)):
            near = [_shown((*path, each)) for each in node]
            raise no_such("key of the config", _shown((*path, key)), near)


def _shown(path: Path) -> str:
    return ".".join(map(str, path)) or "the config"
