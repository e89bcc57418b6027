"""argparse, by replaying the program's calls on the standard library's own parser.

The replay prints nothing, never exits, and calls no code but the callbacks that it is given.
"""

from __future__ import annotations

import argparse
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from dynlint.launch.context import Context
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain

_METHODS = (
    "add_argument add_argument_group add_mutually_exclusive_group add_subparsers add_parser"
    " set_defaults"
)
_ONLY_SHOWN = (
    "help metavar prog usage description epilog formatter_class title version deprecated color"
    " suggest_on_error exit_on_error"
)
_MAY_BE_OPAQUE = ("default", "const", "argument_default", "type", "choices", "action")
_MAX_FILES = 100


@dataclass(frozen=True)
class Call:
    """One call that the program made. A run keeps one list of them for all its parsers."""

    receiver: int | None
    """The index of the call that returned the object, or None for `ArgumentParser(...)`."""
    method: str
    arguments: Sequence[object] = ()
    keywords: Mapping[str, object] = field(default_factory=dict)
    """`parents` holds indices. `type` is a Python callable, such as `int`, `PurePath` or a callback
    that may raise `Refused`; any other object makes the option's value unknown. `action` is a name,
    `argparse.BooleanOptionalAction` or a `CustomAction`."""


@dataclass(frozen=True)
class CustomAction:
    """An Action class of the user's. If it has an `__init__`, the call's keywords must be those
    that it passes on to `Action.__init__`."""

    run: Callable[[argparse.Action, dict[str, Any], Any, str | None], None]
    """Stands for `__call__`. It gets the action's settings, the namespace to change, the values and
    the option as it was typed."""


class Parsed(NamedTuple):
    values: dict[str, Any]
    """Every attribute of the namespace, with the defaults."""
    extra: list[str]


def parse(
    calls: Sequence[Call],
    parser: int,
    arguments: Sequence[str],
    context: Context,
    *,
    allows_extra: bool = False,
    is_intermixed: bool = False,
    namespace: Mapping[str, object] | None = None,
) -> Parsed:
    """`parse_args` of the parser that `calls[parser]` made, or else `parse_known_args`."""
    try:
        replay = _Replay(calls, context)
        made, start = replay.made(parser), argparse.Namespace(**(namespace or {}))
        words = _with_files(arguments, str(calls[parser].keywords.get(_FILES) or ""), context)
        run = made.parse_known_intermixed_args if is_intermixed else made.parse_known_args
        values, extra = run(words, start)
    except (argparse.ArgumentError, TypeError, ValueError, AttributeError, LookupError) as error:
        raise NotUnderstood(f"the parser can't be rebuilt: {error}") from None
    if extra and not allows_extra:
        raise Refused(f"unrecognized arguments: {' '.join(extra)}")
    return Parsed(vars(values), extra)


def default_of(calls: Sequence[Call], parser: int, dest: str, context: Context) -> object:
    """`get_default`."""
    try:
        return _Replay(calls, context).made(parser).get_default(dest)
    except (argparse.ArgumentError, TypeError, ValueError, AttributeError, LookupError) as error:
        raise NotUnderstood(f"the parser can't be rebuilt: {error}") from None


_FILES = "fromfile_prefix_chars"


def _with_files(words: Sequence[str], signs: str, context: Context) -> list[str]:
    done, pending, left = [], list(reversed(words)), _MAX_FILES
    while pending:
        if not (word := pending.pop()) or word[0] not in signs:
            done.append(word)
        elif (left := left - 1) < 0:
            raise NotUnderstood(f"the arguments name over {_MAX_FILES} files of arguments")
        else:
            pending += reversed(context.text(word[1:]).splitlines())
    return done


class _Silent(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refused(message)

    def print_help(self, file: object = None) -> NoReturn:
        raise Refused("the program would only print its help or its version")


class _Choices(list[object]):
    def __contains__(self, value: object) -> bool:
        return not is_plain(value) or super().__contains__(value)


class _Replay:
    def __init__(self, calls: Sequence[Call], context: Context) -> None:
        self.context = context
        self.results: list[Any] = []
        self.failures: dict[int, Exception] = {}
        """By the index of the parser that a failed call spoils, so that the others still work."""
        self.tops: list[int] = []
        tops = self.tops
        for index, call in enumerate(calls):
            tops.append(index if call.receiver is None else tops[call.receiver])
            try:
                self.results.append(None if tops[-1] in self.failures else self._run(call))
            except Exception as error:  # `made` raises it again, if this parser is the one used.
                self.failures[tops[-1]] = error
                self.results.append(None)

    def made(self, index: int) -> Any:
        if self.tops[index] in self.failures:
            raise self.failures[self.tops[index]]
        return self.results[index]

    def _run(self, call: Call) -> object:
        if call.receiver is not None and call.method not in _METHODS.split():
            raise NotUnderstood(f"the parser's method {call.method} isn't followed")
        if call.receiver is not None and call.method == "set_defaults":
            return self.results[call.receiver].set_defaults(**call.keywords)
        keywords: dict[str, Any] = {
            name: value for name, value in call.keywords.items() if name not in _ONLY_SHOWN.split()
        }
        for name, value in keywords.items():
            if name not in _MAY_BE_OPAQUE and not is_plain(value):
                if name != "required":
                    raise NotUnderstood(f"the `{name}` of {call.method} isn't known")
                keywords[name] = False
        if "parents" in keywords:
            keywords["parents"] = [self.made(each) for each in keywords["parents"]]
        if call.receiver is None:
            keywords.pop(_FILES, None)
            return _Silent("program", **keywords)
        if keywords.get(_FILES):
            raise NotUnderstood("a subcommand reads its arguments from files")
        names = () if call.method == "add_argument_group" else call.arguments
        if not all(isinstance(name, str) for name in names):
            raise NotUnderstood(f"a name in {call.method} isn't known")
        if call.method == "add_argument":
            self._prepare(keywords)
        result = getattr(self.results[call.receiver], call.method)(*names, **keywords)
        if self.context.argv is None and getattr(result, "required", False):
            _excuse(result, self.context)
        return result

    def _prepare(self, keywords: dict[str, Any]) -> None:
        if not (keywords.get("type") is None or callable(keywords["type"])):
            keywords["type"] = lambda text: Unknown(f"it isn't known what {text!r} is converted to")
        if (choices := keywords.pop("choices", None)) is not None:
            choices = (
                list(choices) if isinstance(choices, range) and not choices[10_000:] else choices
            )
            if isinstance(choices, (list, tuple, set, dict, str)) and all(map(is_plain, choices)):
                keywords["choices"] = _Choices(choices)
        action = keywords.get("action", "store")
        if isinstance(action, CustomAction):
            keywords["action"] = _action_class(action)
        elif action == "version":
            keywords["action"] = "help"
        elif not (isinstance(action, str) or action is argparse.BooleanOptionalAction):
            raise NotUnderstood("an option's action isn't known")
        elif action in ("append", "append_const", "extend", "count"):
            if not is_plain(keywords.get("default")):
                keywords["action"] = _action_class(CustomAction(_forget))
                keywords |= {"nargs": 0} if action in ("append_const", "count") else {}
        elif action is argparse.BooleanOptionalAction:
            # Later releases of Python dropped keywords that did nothing.
            taken = inspect.signature(action).parameters
            for name in {"type", "choices"} - taken.keys():
                keywords.pop(name, None)


def _excuse(required: Any, context: Context) -> None:
    """With no command, what is required is unknown, since every real run gives it."""
    if not isinstance(required, argparse.Action) or required.nargs == argparse.PARSER:
        raise NotUnderstood("the program needs a subcommand or one of some options; give a command")
    if required.nargs not in ("*", argparse.REMAINDER) or required.option_strings:
        required.required, required.default = False, context.missing(required.dest)


def _forget(action: argparse.Action, values: dict[str, Any], *given: object) -> None:
    values[action.dest] = Unknown(f"{action.dest} adds to a default that isn't known")


def _action_class(custom: CustomAction) -> type[argparse.Action]:
    class Action(argparse.Action):
        def __call__(
            self,
            parser: object,
            namespace: argparse.Namespace,
            values: object,
            option_string: str | None = None,
        ) -> None:
            custom.run(self, vars(namespace), values, option_string)

    return Action
