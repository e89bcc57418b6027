"""Small logs in each of torch's styles, all about one invented model."""

from __future__ import annotations

import io

from dynlint.triage.problems import Problem, triage
from dynlint.triage.reading import read_lines

TORCH = "/env/lib/python3.11/site-packages/torch"
NET = "/srv/app/nets/net.py"
BRANCH = "if scores.max() > 1:"


def frame(path: str, row: int, function: str, code: str) -> str:
    return f'  File "{path}", line {row}, in {function}\n    {code}\n'


CALL = frame("/srv/app/train.py", 30, "main", "out = model(batch)")
ENTER = frame(f"{TORCH}/_dynamo/eval_frame.py", 432, "_fn", "return fn(*args, **kwargs)")
TRACE = frame(f"{TORCH}/_dynamo/symbolic_convert.py", 897, "run", "while self.step():")
LOWER = frame(f"{TORCH}/_inductor/graph.py", 246, "call_function", "out = lowerings[target](*a)")
TRACEBACK = "Traceback (most recent call last):\n"


def user_stack(code: str = BRANCH, row: int = 12, path: str = NET) -> str:
    return (
        frame(path, 20, "torch_dynamo_resume_in_forward_at_19", "return self.gate(x)")
        + frame(f"{TORCH}/nn/modules/module.py", 1561, "_call_impl", "return forward_call(*a)")
        + frame(path, row, "gate", code)
    )


def failure(error: str, code: str = BRANCH, below: str = "", path: str = NET) -> str:
    return (
        f"{TRACEBACK}{CALL}{ENTER}{TRACE}torch._dynamo.exc.{error}\n\n"
        f"from user code:\n{user_stack(code, path=path)}{below}\n"
        'Set TORCH_LOGS="+dynamo" and TORCHDYNAMO_VERBOSE=1 for more information\n'
    )


def logged(text: str, prefix: str = "") -> str:
    prefix = prefix or "V0102 03:04:05.000000 77 torch/_dynamo/a.py:5] [0/0] [__graph_breaks] "
    return "".join(f"{prefix}{line}\n" for line in text.splitlines())


def explained(title: str, context: str, break_id: int) -> str:
    return (
        f"{title}\n  Explanation: Dynamo stopped.\n  Hint: Try torch._dynamo.graph_break().\n\n"
        f"  Developer debug context: {context}\n\n For more details about this graph break,"
        f" please visit: https://meta-pytorch.github.io/compile-graph-break-site/gb/gb{break_id:04}.html"
    )


def graph_break(reason: str, code: str = BRANCH, row: int = 12, path: str = NET) -> str:
    return (
        f"Graph break in user code at {path}:{row}\nGraph Break Reason: {reason}\n"
        f"User code traceback:\n{CALL}{user_stack(code, row, path)}"
    )


def explain(reason: str, path: str = NET, row: int = 12, function: str = "gate") -> str:
    return (
        f"Graph Count: 2\nBreak Reasons:\n  Break Reason 1:\n    Reason: {reason}\n"
        f"    User Stack:\n      <FrameSummary file {path}, line {row} in {function}>\n"
        "Ops per Graph:\n  Ops 1:\n    <built-in function gt>\n"
    )


def recompile(guard: str, path: str = NET, row: int = 18) -> str:
    return logged(
        f"Recompiling function forward in {path}:{row}\n"
        f"    triggered by the following guard failure(s):\n    - 0/0: {guard}"
    )


_JUMP = explained("Data-dependent branching", "attempted to jump with TensorVariable()", 170)
_GUARD = "GuardOnDataDependentSymNode: Could not guard on data-dependent expression Eq(u0, 1)"

# Each tells of the branch at net.py:12.
STYLES = {
    "fullgraph": failure(f"Unsupported: {_JUMP}"),
    "old fullgraph": failure("UserError: Dynamic control flow is not supported at the moment."),
    "graph_breaks": logged(graph_break(_JUMP)),
    "graph_breaks with a preamble": logged(
        graph_break(f"Encountered graph break when attempting to trace CALL: f(x):\n\n{_JUMP}")
    ),
    "graph_breaks 2.4": logged(
        f"Graph break: from user code at:\n{user_stack()}{TRACEBACK}{TRACE}"
        "torch._dynamo.exc.Unsupported: data dependent operator: aten.equal.default"
    ),
    "graph_breaks 2.1": logged(
        f"Graph break: generic_jump TensorVariable() from user code at:\n{user_stack()}",
        "[2023-10-01 10:00:00,123] [1/0] torch._dynamo.symbolic_convert.__graph_breaks: [DEBUG] ",
    ),
    "graph_breaks 2022": (
        "torchdynamo.symbolic_convert: [WARNING] Graph break: generic_jump TensorVariable()"
        f" from user code at {user_stack()}"
    ),
    "explain": explain("generic_jump TensorVariable()"),
    "explain 2022": f"2 graphs\n Break reasons: \n\n1. generic_jump\n{user_stack()}",
    "suppressed": logged(
        f"WON'T CONVERT forward {NET} line 18\ndue to:\n"
        + failure(f"Unsupported: {_JUMP}").replace(CALL, "")
    ),
    "export": (
        f"{TRACEBACK}{CALL}{frame(f'{TORCH}/export/_trace.py', 9, 'export', 'mod(*args)')}"
        f"{user_stack()}{frame(f'{TORCH}/__init__.py', 7, '__bool__', 'return self.node.bool_()')}"
        f"torch.fx.experimental.symbolic_shapes.{_GUARD}\n"
    ),
    "onnx": (
        failure(f"Unsupported: {_JUMP}")
        + "\nThe above exception was the direct cause of the following exception:\n\n"
        + f"{TRACEBACK}{CALL}torch.onnx._internal.exporter._errors.TorchExportError: Failed.\n\n"
        + "## Exception summary\n\n<class 'torch._dynamo.exc.Unsupported'>: Data-dependent"
        + f" branching\n\nfrom user code:\n{user_stack()}"
    ),
}

# Tracebacks that a tool has laid out in its own way.
LAYOUTS = {
    "ipython": (
        "GuardOnDataDependentSymNode     Traceback (most recent call last)\n"
        "Cell In[3], line 2\n      1 import torch\n----> 2 export(net, args)\n\n"
        f"File {NET}:12, in Net.gate(self, scores)\n     11 def gate(self, scores):\n"
        f"---> 12     {BRANCH}\n     13         return scores\n\n{_GUARD}\n"
    ),
    "colab": (
        "GuardOnDataDependentSymNode     Traceback (most recent call last)\n"
        f"[{NET}](https://example.invalid/#) in gate(self, scores)\n"
        f"     11 def gate(self, scores):\n---> 12     {BRANCH}\n\n{_GUARD}\n"
    ),
    "rich": (
        f"╭──── Traceback (most recent call last) ────╮\n│ {NET}:12 in gate │\n│ │\n"
        f"│   11 │   def gate(self, scores): │\n│ ❱ 12 │   │   {BRANCH} │\n╰────╯\n{_GUARD}\n"
    ),
    "pytest": (
        "_______ test_export _______\n\n    def test_export():\n>       export(net, args)\n\n"
        f"tests/test_net.py:4: \n_ _ _ _\n{NET}:12: in gate\n    {BRANCH}\n_ _ _ _\n\n"
        f">       raise error\nE       torch.fx.experimental.symbolic_shapes.{_GUARD}\n\n"
        f"{TORCH}/fx/experimental/symbolic_shapes.py:7574: GuardOnDataDependentSymNode\n"
        "=== short test summary info ===\nFAILED tests/test_net.py::test_export -"
        " torch.fx.experimental.symbolic_shapes.GuardOnDataDependentSymNode: Could not gua...\n"
    ),
}


def problems_in(log: str | bytes, source: object = None) -> list[Problem]:
    data = log if isinstance(log, bytes) else log.encode()
    return triage(read_lines(io.BytesIO(data)), None if source is None else str(source)).problems


def gist(log: str | bytes, source: object = None) -> list[tuple[str, str | None, int | None]]:
    return [(p.kind, p.rule, p.place and p.place.row) for p in problems_in(log, source)]
