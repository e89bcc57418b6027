"""Turns the bytes of a JSON, YAML or TOML file into plain data, within fixed bounds."""

from __future__ import annotations

import json
import re
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain

if TYPE_CHECKING:
    import yaml

Format = Literal["json", "toml", "yaml", "yaml-floats", "omegaconf"]
"""In "yaml-floats" `1e-3` is a number and a date is text. "omegaconf" also refuses a key twice."""

MAX_BYTES = 4_000_000
MAX_YAML_BYTES = 250_000
"""Lower, as PyYAML reads a hundred times more slowly than the JSON parser."""
MAX_VALUES = 200_000
"""Counted with every alias written out."""
MAX_DEPTH = 64

_TAG = "tag:yaml.org,2002:"
_EXPONENT = re.compile(r"[-+]?\d+(_\d+)*(\.[\d_]*)?[eE][-+]?\d+$", re.ASCII)


def format_of(path: str) -> Format:
    return "json" if path.endswith(".json") else "toml" if path.endswith(".toml") else "yaml"


def decode(content: bytes, name: str) -> str:
    if len(content) > MAX_BYTES:
        raise NotUnderstood(f"{name} is larger than {MAX_BYTES:,} bytes")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise NotUnderstood(f"{name} isn't saved as UTF-8") from None


def load(content: bytes, form: Format, name: str) -> object:
    """A date or a tagged object becomes `Unknown`. `name` is for messages."""
    return parse(decode(content, name), form, name)


def parse(text: str, form: Format, name: str) -> object:
    left = MAX_VALUES

    def plain(value: object, depth: int) -> object:
        nonlocal left
        left -= 1
        if left < 0 or depth > MAX_DEPTH:
            raise _too_large(name)
        if isinstance(value, dict):
            return {key: plain(item, depth + 1) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return type(value)(plain(item, depth + 1) for item in value)
        if is_plain(value) or isinstance(value, Unknown):
            return value
        return Unknown(f"{name} holds a {type(value).__name__}")

    try:
        if form == "toml":
            import tomli

            return plain(tomli.loads(text), 0)
        return plain(json.loads(text) if form == "json" else _yaml(text, form, name), 0)
    except RecursionError:
        raise _too_large(name) from None
    except ValueError as error:
        kind = form.upper() if form in ("json", "toml") else "YAML"
        raise Refused(f"{name} isn't valid {kind}: {error}") from None


def _too_large(name: str) -> NotUnderstood:
    return NotUnderstood(f"{name} has over {MAX_VALUES:,} values or {MAX_DEPTH} levels")


def _yaml(text: str, form: Format, name: str) -> object:
    import yaml

    if len(text) > MAX_YAML_BYTES:
        raise NotUnderstood(f"{name} is YAML of more than {MAX_YAML_BYTES:,} characters")
    left = MAX_VALUES

    # Aliases are counted before anything is built, since merge keys copy what they name.
    def check(node: yaml.Node, depth: int) -> None:
        nonlocal left
        left -= 1
        if left < 0 or depth > MAX_DEPTH:
            raise _too_large(name)
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                check(item, depth + 1)
        elif isinstance(node, yaml.MappingNode):
            keys = [key.value for key, _ in node.value if key.tag == f"{_TAG}str"]
            if form == "omegaconf" and len(set(keys)) < len(keys):
                raise ValueError(f"the mapping at line {node.start_mark.line + 1} repeats a key")
            for key, item in node.value:
                check(key, depth + 1)
                check(item, depth + 1)

    try:
        loader = _loader(form != "yaml")(text)
        if (top := loader.get_single_node()) is None:
            return None
        check(top, 0)
        return loader.construct_document(top)
    except yaml.MarkedYAMLError as error:
        row = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{row}") from None
    # PyYAML lets built-in errors out where a tag doesn't suit its value, as in `!!bool x`.
    except (yaml.YAMLError, LookupError, AttributeError, TypeError) as error:
        raise ValueError(str(error).partition("\n")[0]) from None


@cache
def _loader(reads_exponents: bool) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    def tagged(loader: object, suffix: str, node: yaml.Node) -> Unknown:
        return Unknown(f"the YAML tag {node.tag.replace(_TAG, '!!')} runs code")

    loader: Any = Loader
    loader.add_multi_constructor("", tagged)
    loader.add_constructor(
        f"{_TAG}python/tuple", lambda self, node: tuple(self.construct_sequence(node, deep=True))
    )
    if reads_exponents:
        loader.add_implicit_resolver(f"{_TAG}float", _EXPONENT, list("-+0123456789"))
        loader.add_constructor(f"{_TAG}timestamp", loader.construct_scalar)
    return loader
