"""The settings that hold for each file: its nearest settings file, with the flags on top."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from dynlint.core.options import AnalysisOptions, Hints, VaryingAxes
from dynlint.core.targets import Target
from dynlint.project.files import load_folder, load_given
from dynlint.project.imports.environment import Environment, find_environment, with_environment
from dynlint.project.imports.installed import has_torch
from dynlint.project.keys import Layer, check_layer
from dynlint.project.root import Project, checkout_around, find_project, is_unpacked_top, lies_in
from dynlint.source import disk
from dynlint.source.discover import is_skipped_folder
from dynlint.source.git import ancestors, is_checkout
from dynlint.source.patterns import Patterns

BASELINE_NAME = "dynlint-baseline.jsonl"
CACHE_NAME = ".dynlint_cache"
WITHHELD = "withheld-plugins"
"""Where a layer keeps the plugins that may not be run. Their rules' names are then not known."""


class Settings:
    """Shared by all the files of a project that have the same settings file."""

    def __init__(self, project: Project, layers: tuple[Layer, ...], cwd: str) -> None:
        self.layers = layers
        """Later layers win."""
        self.top = checkout_around(project, cwd)
        self.project = project._replace(search_paths=self._search_paths())
        self.environment: Environment | None = self.get("python")
        if not (self._source("python") or self.project.search_paths):
            self.environment = find_environment(project.root, self.top)
        if self.environment:
            self.project = with_environment(self.project, self.top, self.environment)
        self.cwd = cwd
        self._excludes = [
            (layer.folder, Patterns(layer.values["exclude"]))
            for layer in layers
            if "exclude" in layer.values
        ]

    def get(self, key: str, default: Any = None) -> Any:
        layer = self._source(key)
        return default if layer is None else layer.values[key]

    def gather(self, key: str) -> tuple[str, ...]:
        """A list to which each layer adds."""
        return tuple(dict.fromkeys(x for layer in self.layers for x in layer.values.get(key, ())))

    @cached_property
    def target(self) -> Target:
        if layer := self._source("target-torch"):
            origin = f"from {os.path.basename(layer.path) or '--target-torch'}"
            releases, remark = layer.values["target-torch"]
            return Target(releases, f"{origin}; {remark}" if remark else origin)
        from dynlint.project.pins.target import detect_target

        return detect_target(self.project.root, self.project.search_paths)

    @cached_property
    def options(self) -> AnalysisOptions:
        mode, axes = self.get("mode"), self._varying_axes()
        return AnalysisOptions(
            releases=self.target.releases,
            mode="export" if mode == "onnx" else mode,
            onnx=mode == "onnx",
            dynamic=bool(axes) or self.get("dynamic", False),
            varying_axes=axes,
            dynamo_flags=tuple(sorted(self.gather("dynamo-flags"))),
            roots=self.get("roots", "modules"),
            entry_points=self.gather("entry-points"),
            hints=self.get("hints", Hints()),
            plugins=self.gather("plugins"),
        )

    @cached_property
    def home(self) -> str:
        """The folder for the baseline and the cache, unless a setting names another."""
        if self.layers[0].path:
            return self.layers[0].folder
        if not self.project.marked:
            return self.cwd
        # One baseline serves a whole checkout, however many packages it holds.
        return next(filter(_is_checkout, ancestors(self.project.root)), self.project.root)

    @cached_property
    def checkout(self) -> Project:
        """The project with all the others that it may import, or be imported by."""
        if self.project.marked:
            return self.project._replace(root=self.top)
        # A top that is also a loose script's folder is still the same tree for all below it.
        is_tree = self.project.recursive or is_unpacked_top(self.top, self.cwd)
        return self.project._replace(root=self.top, recursive=is_tree)

    @property
    def lacks_environment(self) -> bool:
        """Whether no environment was named, and none with torch was found."""
        is_named = self._source("python") or self.gather("search-paths")
        return not (is_named or has_torch(self.project.search_paths))

    @property
    def baseline(self) -> str:
        return str(self.get("baseline") or os.path.join(self.home, BASELINE_NAME))

    @property
    def cache_dir(self) -> str:
        return str(self.get("cache-dir") or os.path.join(self.home, CACHE_NAME))

    def excludes(self, path: str, is_folder: bool) -> bool:
        """Whether a pattern names this very path."""
        for folder, patterns in reversed(self._excludes):
            relative = relative_to(path, folder)
            if relative and (verdict := patterns.verdict(relative, is_folder)) is not None:
                return verdict
        return False

    def _search_paths(self) -> tuple[str, ...]:
        """The search paths, with those of the flags first, since the first match wins."""
        given = (x for layer in self.layers[::-1] for x in layer.values.get("search-paths", ()))
        return tuple(dict.fromkeys(given))

    def _varying_axes(self) -> tuple[VaryingAxes, ...]:
        axes: tuple[VaryingAxes, ...] = ()
        for layer in self.layers:
            kept = () if layer.values.get("dynamic") is False else axes
            axes = layer.values.get("dynamic-axes", kept)
        return axes

    def _source(self, key: str) -> Layer | None:
        return next((layer for layer in reversed(self.layers) if key in layer.values), None)


class SettingsFinder:
    """Looks settings up by folder, reading each settings file once. Raises UsageError."""

    def __init__(
        self,
        flags: Mapping[str, object],
        config: str | None = None,
        isolated: bool = False,
        trusted: bool = True,
    ) -> None:
        """Unless `trusted`, the plugins that settings files name are withheld."""
        self._trusted = trusted
        self.cwd = os.getcwd()
        self.flags = check_layer(flags, self.cwd)
        self._searches = config is None and not isolated
        self._given = None if config is None else load_given(config, self.cwd)
        self._layers: dict[str, Layer | None] = {}
        self._by_folder: dict[str, Settings] = {}
        self._shared: dict[tuple[Project, str], Settings] = {}

    @property
    def given_file(self) -> str | None:
        """The settings file that --config names."""
        return self._given.path if self._given else None

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(path))

    def for_path(self, path: str) -> Settings:
        return self.for_folder(path) if disk.is_folder(path) else self.for_file(path)

    def for_folder(self, folder: str) -> Settings:
        if folder not in self._by_folder:
            above = self._by_folder.get(os.path.dirname(folder))
            if above and above.project.recursive and _is_plain_package(folder):
                self._by_folder[folder] = above
            else:
                self._by_folder[folder] = self._look_up(folder)
        return self._by_folder[folder]

    def skips(self, path: str, is_folder: bool) -> bool:
        """Whether a walk leaves out this entry of a folder that it has entered."""
        settings = self.for_file(path)
        is_library = is_folder and settings.project.library_of(path) is not None
        return is_library or settings.excludes(path, is_folder)

    def is_excluded(self, path: str, is_folder: bool = False) -> bool:
        """Whether a walk from the top of the project would leave `path` out."""
        lineage = [path, *ancestors(os.path.dirname(path))]
        checkout = next(filter(_is_checkout, lineage[1:]), None)
        homes = [checkout] if checkout else self._homes(os.path.dirname(path))
        # Run from outside a nested checkout, the settings around it have their say too.
        homes.append(next(filter(_is_checkout, ancestors(self.cwd)), ""))
        if checkout and not homes[-1] and lies_in(checkout, self.cwd):
            homes += self._homes(self.cwd)
        top = max((lineage.index(home) for home in homes if home in lineage), default=0)
        # From the top down, so that the settings file of an excluded folder is never read.
        for entry in reversed(lineage[:top]):
            holds_files = is_folder or entry != path
            if self.skips(entry, holds_files) or (holds_files and is_skipped_folder(entry)):
                return True
        return False

    def _homes(self, folder: str) -> list[str]:
        settings = self.for_folder(folder)
        return [settings.project.root, *(layer.folder for layer in settings.layers)]

    def _look_up(self, folder: str) -> Settings:
        layer = self._nearest(folder) if self._searches else self._given
        project = find_project(os.path.join(folder, "_"))
        key = (project, layer.path if layer else "")
        if key not in self._shared:
            if layer and not self._trusted and (plugins := layer.values.get("plugins")):
                layer = layer._replace(values={**layer.values, "plugins": (), WITHHELD: plugins})
            layers = (layer, self.flags) if layer else (self.flags,)
            self._shared[key] = Settings(project, layers, self.cwd)
        return self._shared[key]

    def _nearest(self, folder: str) -> Layer | None:
        if folder not in self._layers:
            layer = load_folder(folder)
            parent = os.path.dirname(folder)
            is_top = parent == folder or _is_checkout(folder)
            self._layers[folder] = layer if layer or is_top else self._nearest(parent)
        return self._layers[folder]


def relative_to(path: str, folder: str) -> str | None:
    """`path` from `folder` with "/" separators, or None if it lies elsewhere."""
    prefix = os.path.join(folder, "")
    return path[len(prefix) :].replace(os.sep, "/") if path.startswith(prefix) else None


def _is_checkout(folder: str) -> bool:
    """Whether a folder is a git checkout. A home folder with dotfiles in git does not count."""
    return is_checkout(folder) and folder != os.path.expanduser("~")


def _is_plain_package(folder: str) -> bool:
    """Whether nothing here could start a project or change settings, which spares a search."""
    names = disk.names(folder)
    return (
        "__init__.py" in names
        and os.path.basename(folder).isidentifier()
        and not any(name[0] == "." or name.endswith((".toml", ".cfg")) for name in names)
        and not is_skipped_folder(folder)
    )
