"""Finds the rules: the built-in ones, and those of plugins that the settings name."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
from functools import cache
from types import ModuleType
from typing import TypeVar

from dynlint.api.library import Library
from dynlint.api.rule import Rule
from dynlint.core.errors import UsageError
from dynlint.core.rule_info import RuleInfo
from dynlint.infer.models.handlers import LibraryModel

ENTRY_POINT_GROUP = "dynlint.rules"
_CODE = re.compile(r"[A-Z]+[0-9]+")
_Held = TypeVar("_Held")


@cache
def load_rules(plugins: tuple[str, ...] = ()) -> tuple[Rule, ...]:
    package = importlib.import_module("dynlint.rules")
    names = [os.path.basename(path)[:-3] for path in _modules_in(package.__path__[0])]
    rules: list[Rule] = [importlib.import_module(f"dynlint.rules.{name}").rule for name in names]
    for plugin in plugins:
        for rule in _plugin_rules(plugin):
            _check_identity(plugin, rule, rules)
            rules.append(rule)
    return tuple(sorted(rules, key=lambda rule: rule.info.code))


def rule_infos(plugins: tuple[str, ...] = ()) -> tuple[RuleInfo, ...]:
    return tuple(rule.info for rule in load_rules(plugins))


def plugin_files(plugins: tuple[str, ...]) -> tuple[str, ...]:
    files: list[str] = []
    for plugin in plugins:
        if os.path.isabs(plugin):
            files += _modules_in(plugin)
        else:
            files += filter(None, (module.__file__ for module in _plugin_modules(plugin)))
    return tuple(files)


def _modules_in(folder: str) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise UsageError(f"{folder}: cannot read the folder of rules: {error.strerror}") from None
    return [os.path.join(folder, n) for n in names if n.endswith(".py") and n[0] not in "_."]


def _plugin_rules(plugin: str) -> list[Rule]:
    rules = _held_by(plugin, Rule)
    if not rules and not _held_by(plugin, Library):
        raise UsageError(f"{plugin}: the plugin defines no dynlint.api.Rule or Library")
    return rules


@cache
def _plugin_modules(plugin: str) -> list[ModuleType]:
    if os.path.isabs(plugin):
        return [_run_file(path) for path in _modules_in(plugin)]
    from importlib.metadata import entry_points

    found = entry_points(group=ENTRY_POINT_GROUP, name=plugin)
    if not found:
        raise UsageError(f"{plugin}: no such folder, nor an entry point in {ENTRY_POINT_GROUP}")
    try:
        return [importlib.import_module(entry_point.module) for entry_point in found]
    except Exception as error:
        raise UsageError(f"{plugin}: the plugin failed to load: {error!r}") from None


def _run_file(path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"dynlint_plugin_{len(sys.modules)}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise UsageError(f"{path}: the plugin failed to load: {error!r}") from None
    return module


def _check_identity(plugin: str, rule: Rule, others: list[Rule]) -> None:
    code, name = rule.info.code, rule.info.name
    if not _CODE.fullmatch(code) or re.fullmatch(r"DYN\d+", code):
        raise UsageError(f"{plugin}: {code!r} must be capitals then digits, and not DYN's")
    if any(code == other.info.code or name == other.info.name for other in others):
        raise UsageError(f"{plugin}: another rule is already called {code} or {name}")


@cache
def load_models(plugins: tuple[str, ...]) -> tuple[LibraryModel, ...]:
    return tuple(each.model for plugin in plugins for each in _held_by(plugin, Library))


def _held_by(plugin: str, kind: type[_Held]) -> list[_Held]:
    held = [value for module in _plugin_modules(plugin) for value in vars(module).values()]
    return list(dict.fromkeys(value for value in held if isinstance(value, kind)))
