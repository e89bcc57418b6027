"""What a program asks of its surroundings: its options, its variables and its packages."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join, switchable
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    STR,
    TRUE,
    Arguments,
    Const,
    External,
    Instance,
    Method,
    Partial,
    Scalar,
    Seq,
    Value,
    constant,
)
from dynlint.infer.eval.scopes import guards, names
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Model
from dynlint.infer.models.torch import versions
from dynlint.infer.models.torch.compiled import settings
from dynlint.torchdb import tables

MODEL = Model()
LOGGER = "logging.getLogger()"
_PARSER = "argparse.ArgumentParser()"
_PARSED = {"builtins.int": "int", "builtins.float": "float", "builtins.bool": "bool"}


@MODEL.on_any(lambda name: name.rpartition(".")[2] in tables.names("logger-makers"))
def _logger(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    return External(LOGGER, frame.origin(node))


@MODEL.on("os.getenv", exact=True)
def _getenv(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return frame.call(Method(settings.environment(frame), "get"), arguments, node)


@MODEL.on("importlib.util.find_spec", exact=True)
def _find_spec(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    name = constant(arguments.first)
    is_there = guards.is_available(frame, name.partition(".")[0]) if type(name) is str else None
    spec = Instance(None, "", frame.origin(node), False)
    spec.exact = False
    return spec if is_there else NONE if is_there is False else join(spec, NONE)


@MODEL.on("importlib.metadata.version", exact=True)
def _version(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    name = str(constant(arguments.first, "")).replace("-", "_")
    if name == "torch":
        return versions.as_text(frame)
    if name and guards.is_available(frame, name) is False:
        raising.throw(frame, External("importlib.metadata.PackageNotFoundError"))
    found = name and frame.world.resolver.installed_version(name)
    return Const(found) if found else STR


@MODEL.on("importlib.import_module", exact=True)
def _import_module(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    name, package = constant(arguments.first), constant(arguments.get(1, "package"), "")
    if type(name) is not str or type(package) is not str:
        return None
    if name.startswith("."):
        name = (
            package.rsplit(".", len(name) - len(name.lstrip(".")) - 1)[0] + "." + name.lstrip(".")
        )
    if guards.is_available(frame, name.partition(".")[0]) is False:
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


@MODEL.on("argparse.ArgumentParser", exact=True)
def _parser(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """Each option is a switch, with its default."""
    parser, options = (Instance(None, "", frame.origin(node), False) for _ in range(2))
    parser.exact = options.exact = False
    for method in ("add_argument", "parse_args", "parse_known_args", "set_defaults"):
        parser.attributes[method] = Partial(External(f"{_PARSER}.{method}"), Arguments([options]))
    for method in ("add_argument_group", "add_mutually_exclusive_group"):
        parser.attributes[method] = Partial(
            External("functools.update_wrapper"), Arguments([parser])
        )
    return parser


@MODEL.on(f"{_PARSER}.add_argument")
def _add_argument(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    options, given = arguments.first, arguments.keywords
    spellings = [str(constant(each, "")) for each in arguments.positional[1:]]
    flag = next((each for each in spellings if each.startswith("--")), "".join(spellings[:1]))
    name = str(constant(given.get("dest")) or flag.lstrip("-").replace("-", "_"))
    implied = {"store_true": FALSE, "store_false": TRUE}.get(constant(given.get("action")))
    value = given.get("default") or implied
    if value is None or "nargs" in given:
        is_optional = flag.startswith("-") and given.get("required") is not TRUE
        kind = _PARSED.get(getattr(given.get("type"), "name", ""), "" if "type" in given else "str")
        is_plain = kind and "nargs" not in given and "action" not in given
        value = (
            NONE
            if is_optional and value is None
            else Scalar(kind)
            if is_plain
            else frame.unknown(Why.SETTING, node, flag)
        )
    if type(options) is Instance:
        options.attributes[name] = switchable(value, flag)
    return NONE


@MODEL.on(f"{_PARSER}.set_defaults")
def _set_defaults(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    for name, value in arguments.keywords.items():
        getattr(arguments.first, "attributes", {})[name] = switchable(value, name)
    return NONE


@MODEL.on(f"{_PARSER}.parse_args")
def _parse_args(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.first


@MODEL.on(f"{_PARSER}.parse_known_args")
def _parse_known_args(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Seq("tuple", [arguments.first, Seq("list", (), STR)])
