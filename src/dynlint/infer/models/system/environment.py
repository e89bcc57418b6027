"""What a program asks of its surroundings: its variables and its packages."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from dynlint.infer.domain.lattice import join, truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    STR,
    Arguments,
    Const,
    External,
    Instance,
    Method,
    Seq,
    Value,
    constant,
)
from dynlint.infer.eval.expressions import folding
from dynlint.infer.eval.objects import iteration
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch import versions
from dynlint.infer.models.torch.compiled import settings
from dynlint.torchdb import tables

MODEL = LibraryModel()
LOGGER = "logging.getLogger()"


@MODEL.on_any(lambda name: name.rpartition(".")[2] in tables.names("logger-makers"))
def _logger(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    return External(LOGGER, frame.origin(node))


@dataclass
class _CommandLine:
    words: Seq | None = None


def command_line(frame: Frame) -> Seq:
    """`sys.argv`, which the program may change."""
    kept, command = frame.state.of(_CommandLine), frame.state.command
    if kept.words is None:
        given = map(Const, command.argv) if command else [STR]
        kept.words = frame.sequence("list", given, None if command else STR)
        kept.words.born = 0  # it is older than any branch
    return kept.words


@MODEL.on_value("sys.argv")
def _argv(frame: Frame, node: ast.AST) -> Value:
    return command_line(frame)


@MODEL.on("os.getenv")
def _getenv(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return frame.call(Method(settings.environment(frame), "get"), arguments, node)


@MODEL.on("importlib.util.find_spec")
def _find_spec(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    name = constant(arguments.first)
    is_there = (
        frame.strategy.is_available(frame, name.partition(".")[0]) if type(name) is str else None
    )
    spec = Instance(None, "", frame.origin(node), False)
    spec.is_exact_class = False
    return spec if is_there else NONE if is_there is False else join(spec, NONE)


@MODEL.on("importlib.metadata.version")
def _version(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    name = str(constant(arguments.first, "")).replace("-", "_")
    if name == "torch":
        return versions.as_text(frame)
    if name and frame.strategy.is_available(frame, name) is False:
        raising.throw(frame, External("importlib.metadata.PackageNotFoundError"))
    found = name and frame.state.resolver.installed_version(name)
    return Const(found) if found else STR


@MODEL.on("importlib.import_module")
def _import_module(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    name, package = constant(arguments.first), constant(arguments.get(1, "package"), "")
    if type(name) is not str or type(package) is not str:
        return None
    if name.startswith("."):
        name = (
            package.rsplit(".", len(name) - len(name.lstrip(".")) - 1)[0] + "." + name.lstrip(".")
        )
    if frame.strategy.is_available(frame, name.partition(".")[0]) is False:
        raising.fail(frame, "ModuleNotFoundError", node)
    return names.module_named(frame, frame.module, name, 0)


def locate(frame: Frame, dotted: str, node: ast.AST) -> Value:
    """The object that a dotted name stands for, as configuration libraries find it."""
    first, *rest = dotted.split(".")
    found = names.module_named(frame, frame.module, first, 0) or frame.unknown(
        Why.NAME, node, first
    )
    for part in rest:
        found = frame.attribute(found, part, node)
    return found


@MODEL.on("ast.literal_eval")
def _literal(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    text = constant(arguments.first)
    if type(text) is not str or len(text) > folding.MAX_LENGTH:
        return None
    try:
        ast.parse(text.lstrip(" \t"), mode="eval")
    except (SyntaxError, ValueError):
        return raising.fail(frame, "SyntaxError", node)
    return folding.fold(frame, ast.literal_eval, [arguments.first])


@MODEL.on("__import__")
def _import(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    name = constant(arguments.first)
    if type(name) is not str:
        return None
    is_whole = truth(arguments.get(3, "fromlist") or NONE)
    return _import_module(
        frame, Arguments([Const(name if is_whole else name.partition(".")[0])]), node
    )


@MODEL.on("pydoc.locate", "pkgutil.resolve_name")
def _locate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    name = constant(arguments.first)
    return locate(frame, name.replace(":", "."), node) if type(name) is str else None


@MODEL.on("torch.multiprocessing.spawn", "torch.multiprocessing.start_processes")
def _spawn(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """The first process stands for all."""
    passed = iteration.elements(frame, arguments.get(1, "args") or Seq("tuple", ()), node)
    frame.call(arguments.at(0, "fn"), Arguments([Const(0), *passed.items], more=passed.rest), node)
    return NONE
