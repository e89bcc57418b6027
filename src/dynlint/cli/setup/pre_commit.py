"""Edits the text of a pre-commit configuration, keeping every line that it has.

Libraries that load and dump YAML lay the whole file out again. So this asks pre-commit's own parser
where the nodes lie, and inserts text there. An edit is kept only if the parser then reads exactly
the old configuration plus the change.
"""

from __future__ import annotations

import copy
import json
import re
import shlex
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

_HOOK_IDS = ("dynlint", "dynlint-fix")
_FLAGS = ("check", "--show-all")
_FIRST_FLAGS = "--force-exclude --follow-calls"


class Insertion(NamedTuple):
    offset: int
    text: str


def hook_repository(program: str, folder: str) -> dict[str, Any]:
    """An item of `repos` that checks all of `folder`, a path from the top of the checkout."""
    paths = [] if folder == "." else ["--", folder]
    hook = {
        "id": "dynlint",
        "name": " ".join(["dynlint", *paths[1:]]),
        "entry": shlex.join([program, *_FLAGS, *paths]),
        "language": "system",
        "pass_filenames": False,
        "always_run": True,
    }
    return {"repo": "local", "hooks": [hook]}


def as_block(repository: dict[str, Any]) -> str:
    hooks = textwrap.indent(yaml.safe_dump(repository["hooks"], sort_keys=False, width=999), "    ")
    return f"- repo: {repository['repo']}\n  hooks:\n{hooks}"


def has_hook(text: str, folder: str) -> bool:
    """Whether a hook checks `folder`. One that `init` wrote for another folder does not."""
    for _, _, hook in _own_hooks(_load(text)):
        _, _, other = str(hook.get("entry", "")).partition(f" {shlex.join(_FLAGS)} -- ")
        if other in ("", shlex.quote(folder)):
            return True
    return False


def with_repository(text: str, repository: dict[str, Any]) -> str | None:
    """The text with one more item in `repos`; None if that cannot be done safely."""
    before = _load(text)
    if before is None or not isinstance(repositories := before.get("repos") or [], list):
        return None
    wanted = {**before, "repos": [*repositories, repository]}
    edits = (_inserted(text, each) for each in _places_for(text, repository))
    return next((edited for edited in edits if _load(edited) == wanted), None)


def with_always_run(text: str) -> str:
    """The text with `always_run` on each hook that dynlint 0.1 wrote.

    Without it, pre-commit skips the hook for a commit that only deletes files or edits a config.
    """
    for first, second, hook in _own_hooks(_load(text)):
        wanted = copy.deepcopy(_load(text))
        if wanted is None or _FIRST_FLAGS not in str(hook.get("entry")) or "always_run" in hook:
            continue
        wanted["repos"][first]["hooks"][second]["always_run"] = True
        entry = _key(_node_at(text, "repos", first, "hooks", second), "entry")
        if entry is not None:
            start = entry[0].start_mark
            ends = (f"\n{' ' * start.column}", ", ")
            edits = (_inserted(text, Insertion(start.index, f"always_run: true{x}")) for x in ends)
            text = next((edited for edited in edits if _load(edited) == wanted), text)
    return text


def _load(text: str) -> dict[str, Any] | None:
    """None unless the text is a YAML mapping, or empty."""
    try:
        config = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return {} if config is None else config if isinstance(config, dict) else None


def _own_hooks(config: dict[str, Any] | None) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each of dynlint's hooks, after its places in `repos` and in `hooks`."""
    repositories = (config or {}).get("repos")
    for first, repository in enumerate(repositories if isinstance(repositories, list) else ()):
        hooks = repository.get("hooks") if isinstance(repository, dict) else None
        for second, hook in enumerate(hooks if isinstance(hooks, list) else ()):
            if isinstance(hook, dict) and hook.get("id") in _HOOK_IDS:
                yield first, second, hook


def _key(node: yaml.Node | None, name: str) -> tuple[yaml.Node, yaml.Node] | None:
    """The nodes of a key and of its value. Of a repeated key, the last counts."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((pair for pair in reversed(pairs) if pair[0].value == name), None)


def _node_at(text: str, *steps: str | int) -> yaml.Node | None:
    node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    for step in steps:
        if isinstance(step, str):
            node = pair[1] if (pair := _key(node, step)) else None
        else:
            node = node.value[step] if isinstance(node, yaml.SequenceNode) else None
    return node


def _places_for(text: str, repository: dict[str, Any]) -> Iterator[Insertion]:
    """The likely ways to add an item to `repos`, the neatest first."""
    block, listed = as_block(repository), _node_at(text, "repos")
    if listed is None:
        yield _on_own_lines(text, len(text), f"repos:\n{textwrap.indent(block, '  ')}")
    elif not isinstance(listed, yaml.SequenceNode):
        line_end = text.find("\n", listed.end_mark.index) + 1 or len(text)
        yield _on_own_lines(text, line_end, textwrap.indent(block, "  "))
    elif listed.flow_style:
        closing = listed.end_mark.index - 1
        for comma in (", ", ""):
            yield Insertion(closing, comma + json.dumps(repository))
    else:
        start, end = listed.start_mark, listed.end_mark
        dash = re.compile(r"(?m)^( *)-\s").search(text, start.index - start.column)
        block = textwrap.indent(block, dash[1] if dash else "")
        # The list ends where the next key starts, so comments above that key lie inside it.
        limit = len(text) if end.index == len(text) else end.index - end.column
        lines = text[:limit].split("\n")
        while lines and (not lines[-1].strip() or lines[-1].startswith("#")):
            lines.pop()
        yield _on_own_lines(text, min(len("\n".join(lines)) + 1, limit), block)
        yield _on_own_lines(text, limit, block)


def _on_own_lines(text: str, offset: int, lines: str) -> Insertion:
    is_line_start = text[:offset].removeprefix("\ufeff")[-1:] in ("", "\n")
    return Insertion(offset, lines if is_line_start else f"\n{lines}")


def _inserted(text: str, insertion: Insertion) -> str:
    offset, added = insertion
    return text[:offset] + added.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[offset:]
