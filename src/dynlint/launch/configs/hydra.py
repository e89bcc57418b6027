"""Composes a config as Hydra does, from its files, its ConfigStore and the command's overrides.

Hydra itself can't be used for this: importing it imports every installed plugin, and composing
runs resolvers. The tests hold this composer to Hydra's answers on generated configs.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dynlint.launch.configs import trees
from dynlint.launch.configs.defaults import Config, DefaultsList, Piece
from dynlint.launch.configs.interpolation import Resolvers, resolve
from dynlint.launch.configs.overrides import Override, apply, parse_override
from dynlint.launch.context import Context
from dynlint.launch.outcomes import NotUnderstood, Refused
from dynlint.launch.parsers import argparse
from dynlint.launch.parsers.argparse import Call
from dynlint.source import disk

_VALUED = (("--config-path", "-cp"), ("--config-name", "-cn"), ("--config-dir", "-cd"))
_NO_SINGLE_RUN = (
    "--multirun -m --help -h --hydra-help --version --cfg -c --info -i --shell-completion -sc"
    " --experimental-rerun"
)


@dataclass(frozen=True)
class Sources:
    """Where configs are looked for."""

    folders: Sequence[str] = ()
    store: Mapping[str, Config] = field(default_factory=dict)
    """The ConfigStore, by "group/name"."""
    find_package: Callable[[str], str | None] = lambda name: None
    """The folder of a package, for `pkg://name`."""
    is_legacy: bool = False
    """Whether `version_base` is left out, or is "1.1"."""


class Composed(NamedTuple):
    tree: dict[str, object]
    """It takes no new keys, and its interpolations are unresolved."""
    resolvers: Resolvers
    """Those that were given, and `hydra`."""


def main(
    script: str,
    config_path: str | None,
    config_name: str | None,
    arguments: Sequence[str],
    sources: Sources,
    context: Context,
    resolvers: Resolvers,
) -> Composed:
    """What `@hydra.main`, on a function in the file `script`, makes of `sys.argv[1:]`."""
    for word in arguments:
        if word.partition("=")[0] in _NO_SINGLE_RUN.split():
            raise NotUnderstood(f"with {word}, Hydra doesn't make a single run")
    calls = [
        Call(None, "ArgumentParser"),
        Call(0, "add_argument", ["overrides"], {"nargs": "*"}),
        Call(0, "add_argument", ["--run", "-r"], {"action": "store_true"}),
        *(Call(0, "add_argument", names) for names in _VALUED),
    ]
    given = argparse.parse(calls, 0, arguments, context).values
    path = config_path if given["config_path"] is None else given["config_path"]
    folders = [] if path is None else [_folder(path, os.path.dirname(script), sources)]
    if given["config_dir"] is not None:
        folders.append(context.absolute(given["config_dir"]))
    sources = replace(sources, folders=[*folders, *sources.folders])
    job = os.path.splitext(os.path.basename(script))[0]
    name = given["config_name"] or config_name
    return compose(name, given["overrides"], sources, context, resolvers, job)


def compose(
    name: str | None,
    overrides: Sequence[str],
    sources: Sources,
    context: Context,
    resolvers: Resolvers,
    job: str = "app",
) -> Composed:
    """`hydra.compose`."""
    parsed = [parse_override(each) for each in overrides]
    finder = _Finder(sources, context)
    if name is not None:
        if (primary := finder.find(name)) is None:
            raise NotUnderstood(f"the config {name} isn't there; add it, or name another")
        finder.extend(primary, parsed, resolvers)
    groups = [e for e in parsed if not isinstance(e.value, dict) and finder.is_group(e.key)]
    listing = DefaultsList(finder.find, resolvers, sources.is_legacy)
    pieces = listing.pieces(name, groups)
    _check_reuse(pieces)
    tree = trees.merge([{}, *(_under(*piece) for piece in pieces)], resolvers)
    for override in parsed:
        if override not in groups:
            tree = apply(override, tree, resolvers)
    assert isinstance(tree, dict)
    own = tree.pop("hydra", {})
    choices = {key: each for key, each in listing.choices.items() if not key.startswith("hydra/")}
    known = {"runtime": {"cwd": context.folder, "choices": choices}, "job": {"config_name": name}}
    node = trees.merge([{"job": {"name": job}}, own, known], Resolvers())
    assert isinstance(node, dict)
    if node.get("mode") == "MULTIRUN":
        raise NotUnderstood("with hydra.mode=MULTIRUN, Hydra doesn't make a single run")
    return Composed(tree, replace(resolvers, hydra=node))


def stored(node: object, package: str | None = None) -> Config:
    """What `ConfigStore.store` keeps of a dict, a list or a `Structured` node."""
    tree = trees.copied(node)
    return Config(tree, package, tree.pop("defaults", ()) if isinstance(tree, dict) else ())


class _Finder:
    def __init__(self, sources: Sources, context: Context) -> None:
        self.sources, self.context = sources, context
        self.folders = list(sources.folders)
        self.found: dict[str, Config] = {}

    def extend(self, primary: Config, overrides: Sequence[Override], resolvers: Resolvers) -> None:
        """Adds the folders of `hydra.searchpath`."""
        own = primary.tree.get("hydra") if isinstance(primary.tree, dict) else None
        given = [each.value for each in overrides if each.key == "hydra.searchpath"]
        if not given and isinstance(own, dict) and "searchpath" in own:
            given = [resolve(primary.tree, ["hydra", "searchpath"], resolvers)]
        for paths in given[:1]:
            if not isinstance(paths, list) or not all(isinstance(each, str) for each in paths):
                raise NotUnderstood("hydra.searchpath isn't a list of known paths")
            self.folders += [_folder(each, self.context.folder, self.sources) for each in paths]

    def is_group(self, name: str) -> bool:
        if name.startswith("hydra/") or any(e.startswith(f"{name}/") for e in self.sources.store):
            return True
        return any(disk.is_folder(os.path.join(e, name)) for e in self.folders)

    def find(self, name: str) -> Config | None:
        suffixes = (".yaml", ".yml") if self.sources.is_legacy else ".yaml"
        file = name if name.endswith(suffixes) else f"{name}.yaml"
        node = self.sources.store.get(name.removesuffix(".yaml"))
        for folder in self.folders:
            path = os.path.normpath(os.path.join(folder, file))
            if path not in self.found and disk.is_file(path):
                config = stored(trees.load(path, self.context), _header(self.context.text(path)))
                if node is not None:  # A stored node of the same name is the file's schema.
                    config = config._replace(
                        tree=trees.merge([node.tree, config.tree], Resolvers())
                    )
                self.found[path] = config
            if path in self.found:
                return self.found[path]
        return node


def _folder(path: str, start: str, sources: Sources) -> str:
    if not path.startswith("pkg://"):
        return os.path.normpath(os.path.join(start, path.removeprefix("file://")))
    if (folder := sources.find_package(path.removeprefix("pkg://").replace("/", "."))) is None:
        raise NotUnderstood(f"the configs of {path} aren't found; install that package")
    return folder


def _header(text: str) -> str | None:
    """The package that is named by the `# @` lines at the very top."""
    package = None
    for line in filter(str.strip, text.splitlines()):
        if not (found := re.fullmatch(r"\s*#\s*@(.*)", line)):
            break
        if len(words := found[1].split()) != 2:
            raise Refused(f"the header {line.strip()!r} isn't written `# @key value`")
        package = words[1] if words[0] == "package" else package
    return package


def _check_reuse(pieces: Sequence[Piece]) -> None:
    """Hydra merges a config of the top package without copying it. So later configs change
    that config itself, and a second use of it merges their values too."""
    owners: dict[object, int] = {}
    changed: set[int] = set()
    for package, tree in pieces:
        if id(tree) in changed:
            raise NotUnderstood("a config of the package _global_ is changed, and then used again")
        for key, value in top.items() if isinstance(top := _under(package, tree), dict) else ():
            if owners.get(key, id(tree)) != id(tree):
                changed.add(owners[key])
            owners.setdefault(key, id(tree) if isinstance(value, dict) and not package else 0)


def _under(package: str, tree: object) -> object:
    for key in reversed(package.split(".")) if package else ():
        tree = {key: tree}
    return tree
