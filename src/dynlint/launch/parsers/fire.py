"""fire, which ignores annotations and reads each value as a Python literal.

A class is `Commands` whose `own` is its constructor. A dict, an object or a module is `Commands`
with no `own`.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Sequence

from dynlint.launch.annotations import NO_DEFAULT, Bound, Commands, Record
from dynlint.launch.context import Context
from dynlint.launch.outcomes import NotUnderstood, Refused
from dynlint.launch.parsers.words import Words, no_option

_FLAG = re.compile("--|-[a-zA-Z]")


def parse(component: Record | Commands, arguments: Sequence[str], context: Context) -> list[Bound]:
    """The calls that are made, in order."""
    if "--" in arguments or "-" in arguments:
        raise NotUnderstood("fire's separators `-` and `--` aren't followed")
    if isinstance(component, Record):
        bound, left = _bind(component, arguments, context, takes_positional=True)
        if left and _FLAG.match(left[0]):
            raise no_option(left[0].partition("=")[0], [f"--{name}" for name in component.fields])
        if left:
            raise NotUnderstood(f"fire applies {left[0]} to what {component.name} returns")
        return [bound]
    calls, left = [], list(arguments)
    if component.own:
        bound, left = _bind(component.own, arguments, context, takes_positional=False)
        calls.append(bound)
    if not left:
        if context.argv is None:
            raise NotUnderstood(context.missing("a subcommand").reason)
        return calls
    for name in (left[0], left[0].replace("-", "_")):
        if name in component.members:
            return calls + parse(component.members[name], left[1:], context)
    if _FLAG.match(left[0]):
        raise no_option(left[0].partition("=")[0], ())
    raise NotUnderstood(f"{left[0]} is no known function or method of the program")


def _bind(
    record: Record, arguments: Sequence[str], context: Context, takes_positional: bool
) -> tuple[Bound, list[str]]:
    given: dict[str, object] = {}
    plain: list[str] = []
    unused: list[str] = []
    words = Words(arguments)
    while words:
        if not _FLAG.match(word := words.popleft()):
            plain.append(word)
            continue
        key, equals, text = word.lstrip("-").partition("=")
        following = [words.popleft()] if not equals and words and not _FLAG.match(words[0]) else []
        key, is_switch = key.replace("-", "_"), not (equals or following)
        is_negated = is_switch and key.startswith("no") and key not in record.fields
        key = key.removeprefix("no" * is_negated)
        if key not in record.fields and not record.starred("**"):
            names = [name for name in record.fields if name[0] == key and not is_negated]
            if len(names) > 1:
                raise Refused(f"{word} may mean any of {', '.join(names)}")
            key = names[0] if names else ""
        if key:
            given[key] = (
                not is_negated if is_switch else literal(following[0] if following else text)
            )
        else:
            unused += [word, *following]
    for name, field in record.fields.items():
        if name not in given and plain and takes_positional and field.kind != "keyword":
            given[name] = literal(plain.pop(0))
        elif name not in given and field.default is NO_DEFAULT:
            given[name] = context.missing(name)
    if record.starred("*"):
        return Bound(record, given, tuple(map(literal, plain))), unused
    return Bound(record, given), plain + unused


def literal(text: str) -> object:
    """A bare name in a list or a dict is text, and so is the whole if it is no literal."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text, mode="eval")
        return text if isinstance(tree.body, ast.BinOp) else ast.literal_eval(_Names().visit(tree))
    except (SyntaxError, ValueError):
        return text
    except (TypeError, RecursionError, MemoryError):
        raise Refused(f"{text!r} can't be read as a Python value") from None


class _Names(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(node.id)
