"""The stored verdicts: what each torch release did with each case, in each mode.

    {"branch/if_mean.py": {"2.13": {"compile": {"lines": [10], "reason": "..."}, ...}}}

lines       Deepest line in the case file for each break or error; empty means clean.
            A failure with no frame in the case file is given the `def forward` line.
reason      Torch's words for the first of them.
raises      The call raised in a mode that should fall back to eager, or torch crashed.
recompiles  How many later calls compiled the same code again. `compile` makes three
            calls with fresh inputs of one shape, so 2 means every call. `dynamic`
            makes two, the second with `other_inputs()`.
axes        In `export_dynamic` and `onnx`: the axes that were left free, as `--dynamic-axes`.
pinned      The export succeeded, but does not serve the sizes of `other_inputs()`.
pinned_at   The first line that assumed something of the sizes which the other inputs deny.
silently_wrong  It ran on them, and gave other "shapes" or "values" than the model.
"""

from __future__ import annotations

import ast
import functools
import json
from pathlib import Path
from typing import Any

Verdict = dict[str, Any]
Verdicts = dict[str, dict[str, dict[str, Verdict]]]  # by case, release and mode

CASES = Path(__file__).resolve().parent / "cases"
VERDICTS = CASES.parent / "verdicts.json"
EXPORT_DYNAMIC = "export_dynamic"
ONNX = "onnx"
VARYING = (EXPORT_DYNAMIC, ONNX)
MODES = ("compile", "fullgraph", "dynamic", "capture", "export", *VARYING)
THOROUGHLY_RECORDED = ("2.13",)
"""The releases that have the VARYING modes for every case with other inputs."""
SAMPLED_RELEASES = ("2.8", "2.11", "2.13", "2.15", "2.16")
"""The only ones under which the cases of field/ are recorded."""

# Cases that use an API which older releases lack.
FIRST_RELEASE = {
    "reach/is_exporting_guard.py": (2, 7),
    "reach/nonstrict_trace_branch.py": (2, 7),
    "reach/nonstrict_trace_print.py": (2, 7),
}
# Cases that use an API which newer releases have dropped.
LAST_RELEASE = {"torch_api/scripted_submodule.py": (2, 15)}
# Local dicts keyed by tensors, whose verdict changed before 2.4.
BEFORE_THE_RECORDER = {
    "tensor_key/comprehension_parameters.py",
    "tensor_key/literal_input_keys.py",
    "tensor_key/literal_intermediate.py",
    "tensor_key/store_intermediate.py",
    "tensor_key/string_keys.py",
}


def release_order(release: str) -> tuple[int, ...]:
    return tuple(int(part) for part in release.split("."))


def case_names(globs: list[str]) -> list[str]:
    return sorted({path.relative_to(CASES).as_posix() for g in globs for path in CASES.glob(g)})


def modes_for(case: str, release: str, thorough: bool = False) -> list[str]:
    """The modes in which a case has a verdict under a release; less the slow ones, by default."""
    if release_order(release) < FIRST_RELEASE.get(case, (2, 0)):
        return []
    if case in LAST_RELEASE and release_order(release) > LAST_RELEASE[case]:
        return []
    if case.startswith("field/") and release not in SAMPLED_RELEASES:
        return []
    if release_order(release) < (2, 4):  # the recorder cannot hook these, so only errors show
        return ["fullgraph"] if case in BEFORE_THE_RECORDER else []
    # Dim.AUTO arrived in 2.5, where it raises KeyError even on integer arithmetic.
    has_automatic_sizes = release_order(release) >= (2, 6)
    fixed = [] if case.startswith("varying/") else [each for each in MODES if each not in VARYING]
    if thorough and release in THOROUGHLY_RECORDED and has_other_inputs(case):
        return [*fixed, *VARYING]
    return [*fixed, EXPORT_DYNAMIC] if has_automatic_sizes and is_shape_math(case) else fixed


def is_shape_math(case: str) -> bool:
    return case.startswith("shape_math/")


@functools.cache
def has_other_inputs(case: str) -> bool:
    body = ast.parse((CASES / case).read_bytes()).body
    return any(getattr(node, "name", "") == "other_inputs" for node in body)


def without_slow_cells(verdicts: Verdicts) -> Verdicts:
    return {
        name: {
            release: {mode: modes[mode] for mode in modes_for(name, release) if mode in modes}
            for release, modes in releases.items()
        }
        for name, releases in verdicts.items()
    }


def outcome(verdict: Verdict) -> Verdict:
    """A verdict less torch's wording, which holds addresses and symbol names that vary."""
    return {key: value for key, value in verdict.items() if key != "reason"}


def read_verdicts(path: Path = VERDICTS) -> Verdicts:
    verdicts: Verdicts = json.loads(path.read_text(encoding="utf-8"))
    return verdicts


def write_verdicts(verdicts: Verdicts, path: Path = VERDICTS) -> None:
    """Write one line per case and release, so that diffs stay readable."""
    blocks = []
    for name, releases in sorted(verdicts.items()):
        order = sorted(releases, key=release_order)
        rows = ",\n".join(f'  "{each}": {json.dumps(releases[each])}' for each in order)
        blocks.append(f" {json.dumps(name)}: {{\n{rows}\n }}")
    partial = path.with_suffix(".partial")
    partial.write_text("{\n" + ",\n".join(blocks) + "\n}\n", encoding="utf-8")
    partial.replace(path)
