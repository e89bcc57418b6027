"""argparse."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import switchable
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    STR,
    TRUE,
    Arguments,
    External,
    Instance,
    Partial,
    Scalar,
    Seq,
    Value,
    attributes_of,
    constant,
    name_of,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel

MODEL = LibraryModel(concrete_only=True)
_PARSER = "argparse.ArgumentParser()"


_PARSED = {"builtins.int": "int", "builtins.float": "float", "builtins.bool": "bool"}


@MODEL.on("argparse.ArgumentParser")
def _parser(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """Each option is a switch, with its default."""
    parser, options = (Instance(None, "", frame.origin(node), False) for _ in range(2))
    parser.is_exact_class = options.is_exact_class = False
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
        kind = _PARSED.get(name_of(given.get("type")), "" if "type" in given else "str")
        is_plain = kind and "nargs" not in given and "action" not in given
        value = (
            NONE
            if is_optional and value is None
            else Scalar(kind)
            if is_plain
            else frame.unknown(Why.PLAIN, node, flag)
        )
    if type(options) is Instance:
        options.attributes[name] = switchable(value, flag)
    return NONE


@MODEL.on(f"{_PARSER}.set_defaults")
def _set_defaults(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    for name, value in arguments.keywords.items():
        attributes_of(arguments.first)[name] = switchable(value, name)
    return NONE


@MODEL.on(f"{_PARSER}.parse_args")
def _parse_args(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.first


@MODEL.on(f"{_PARSER}.parse_known_args")
def _parse_known_args(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Seq("tuple", [arguments.first, Seq("list", (), STR)])
