"""The waits after an edit in transformers: for a commit hook, for --since, and for an editor."""

from __future__ import annotations

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import BERT, LLAMA, SETTLE_SECONDS, Bench, Ratio, edited, print_costs
from tests.lsp import client
from tests.lsp.client import Client

HOOK = ("--show-all",)
EDITS = (
    (BERT, "BertIntermediate.forward"),
    (LLAMA, "LlamaMLP.forward"),  # Many models extend it.
    ("transformers/modeling_utils.py", "PreTrainedModel.save_pretrained"),  # All import it.
)
_HIDDEN = shutil.ignore_patterns(".*")
KEYSTROKES = 20
EDITS_OF_A_SESSION = 1000


def hooks(bench: Bench) -> Iterator[Ratio]:
    bench.dynlint("transformers")
    for name, function in EDITS:
        path, turns = bench.root / name, []
        # In turns, as each run is shorter than the spells in which a shared machine is slow.
        for count in range(bench.repeats):
            path.write_text(edited(path.read_text("utf-8"), function, f"edit = {count}"), "utf-8")
            turns.append((bench.pyflakes(name), bench.dynlint(*HOOK)))
        peer, hook = map(min, zip(*turns, strict=True))
        print_costs(name, {"pyflakes": peer, "hook": hook, "hook, first": turns[0][1]})
        yield Ratio(f"Hook after an edit, `{path.name}`", hook.wall, hook.wall / peer.wall)


def since(bench: Bench) -> Iterator[Ratio]:
    """A branch that edits a class which many models extend, in a checkout of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        branch = bench._replace(root=Path(scratch).resolve())
        shutil.copytree(bench.root, branch.root, ignore=_HIDDEN, dirs_exist_ok=True)
        author = "-c user.name=bench -c user.email=bench@example.invalid"
        for command in ("init -q", "add -A", f"{author} commit -qm base"):
            subprocess.run(["git", *command.split()], cwd=branch.root, check=True)
        path = branch.root / LLAMA
        text = edited(path.read_text("utf-8"), "LlamaMLP.forward", "x.sum().item()")
        path.write_text(text, "utf-8")
        time.sleep(SETTLE_SECONDS)
        cold, first = branch.cold(), branch.dynlint("--since", "HEAD")
        turns = [
            (branch.dynlint(), branch.dynlint("--since", "HEAD")) for _ in range(bench.repeats)
        ]
    warm, again = map(min, zip(*turns, strict=True))
    print_costs("--since", {"cold": cold, "first": first, "warm": warm, "again": again})
    yield Ratio("`--since`, cold, to a cold run, CPU time", first.cpu, first.cpu / cold.cpu)
    yield Ratio("`--since`, again, to a warm run, CPU time", again.cpu, again.cpu / warm.cpu)


def keystrokes(bench: Bench) -> Iterator[Ratio]:
    editor = _editor(bench)
    wait = statistics.median(_type(editor, bench, count) for count in range(KEYSTROKES))
    editor.leave()
    peer = min(bench.pyflakes(LLAMA) for _ in range(bench.repeats))
    yield Ratio("Keystroke to diagnostics, `modeling_llama.py`", wait, wait / peer.wall)


def session(bench: Bench) -> Iterator[Ratio]:
    """The server's memory over many edits, and now and then a whole check and the verdicts."""
    editor, sizes = _editor(bench), []
    for count in range(1, EDITS_OF_A_SESSION + 1):
        _type(editor, bench, count)
        if count % (EDITS_OF_A_SESSION // 10) == 0:
            editor.actions(bench.root / LLAMA, 1, only=["source.fixAll"])
            editor.lenses(bench.root / LLAMA)
            command = ["ps", "-o", "rss=", "-p", str(editor.process.pid)]
            sizes.append(int(subprocess.check_output(command)) // 1024)
    editor.leave()
    print(f"\n### The server's MB after each tenth of {EDITS_OF_A_SESSION:,} edits\n\n{sizes}")
    yield Ratio("Server's memory: last edit to the 200th", None, sizes[-1] / sizes[1])


def _editor(bench: Bench) -> Client:
    client.PATIENCE = 600  # The first whole check is a cold run.
    editor = Client(bench.root, options={"settings": {"target-torch": "2.13"}, "jobs": 1})
    editor.open(bench.root / LLAMA)
    return editor


def _type(editor: Client, bench: Bench, count: int) -> float:
    """Seconds until a break is shown, in a text that the server has never seen."""
    path, statement = bench.root / LLAMA, f"(x + {count}).sum().item()"
    text = edited(path.read_text("utf-8"), "LlamaMLP.forward", statement)
    row = text[: text.index(statement)].count("\n")
    start = time.perf_counter()
    version = editor.type(path, text)

    def shows_it(message) -> bool:
        said = message.get("params") or {}
        rows = [each["range"]["start"]["line"] for each in said.get("diagnostics", ())]
        return said.get("version") == version and row in rows

    editor.wait(shows_it)
    return time.perf_counter() - start
