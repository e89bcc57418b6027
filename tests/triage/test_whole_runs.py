"""Failures that show only after tracing, or on a later call. The messages are torch 2.13's."""

import pytest

from tests.triage.samples import CALL, ENTER, NET, TRACEBACK, frame, gist, problems_in, recompile

RESIZED = "tensor 'p' size mismatch at index 0. expected {}, actual {}".format
OVERWRITTEN = (
    "RuntimeError: Error: accessing {}tensor output of CUDAGraphs that has been overwritten by a"
    f" subsequent run. Stack trace: {frame(NET, 12, 'gate', 'return x * 2').strip()}. To prevent"
    " overwriting, clone the tensor outside of torch.compile() or call"
    " torch.compiler.cudagraph_mark_step_begin() before each model invocation.\n"
).format
UNGUARDED = (
    "torch._dynamo.exc.UserError: Could not guard on data-dependent expression u0 > 2 (unhinted:"
    " u0 > 2).  (Size-like symbols: none)\n\n"
    "Caused by: {}\n"
    'For more information, run with TORCH_LOGS="dynamic"\n'
).format


def raised(error):
    return f"{TRACEBACK}{CALL}{error}\n"


@pytest.mark.parametrize(
    ("log", "kind", "advice"),
    [
        (
            recompile(
                f"{RESIZED(2, 3)}. Guard failed on a parameter, consider using torch._dynamo.config"
                ".force_parameter_static_shapes = False to allow dynamism on parameters."
            ),
            "recompile",
            "force_parameter_static_shapes = False",
        ),
        (recompile("2 <= x.size()[0]  # return x * 2"), "recompile", "mark_unbacked"),
        (recompile(RESIZED(1, 5)), "recompile", "mark_unbacked"),
        (recompile(RESIZED(4, 1)), "recompile", "mark_unbacked"),
        (recompile(RESIZED(4, 12)), "recompile", "mark_dynamic"),
        (
            raised("AssertionError: Guard failed: -1 + x.size()[0] != 1"),
            "dynamic-shape",
            "give the Dim a `min`",
        ),
        (
            raised("AssertionError: Guard failed: x.size()[0] != 16"),
            "dynamic-shape",
            "Dim.DYNAMIC",
        ),
        (
            raised("RuntimeError: Constant seen is mutated in the forward method. Pls register it"),
            "break",
            "register_buffer",
        ),
        (raised(OVERWRITTEN("")), "backend", "clone the output"),
        (raised(OVERWRITTEN("gradient ")), "backend", ".grad"),
    ],
)
def test_it_is_explained(log, kind, advice):
    [problem] = problems_in(log)
    assert problem.kind == kind
    assert advice in problem.advice.rewrite


def test_an_overwritten_output_is_placed_where_it_is_read():
    assert gist(raised(OVERWRITTEN(""))) == [("backend", None, 30)]


@pytest.mark.parametrize("start", ["", f"{TRACEBACK}{CALL}{ENTER}"])
def test_a_line_that_is_given_only_as_the_cause(start):
    cause = "if n > 2:  # pp/nets/net.py:12 in gate (_dynamo/variables/tensor.py:2606 in evaluate)"
    [problem] = problems_in(start + UNGUARDED(cause))
    assert problem.place == ("pp/nets/net.py", 12, "gate", "if n > 2:")
    assert problem.rule == "tensor-branch"


def test_a_cause_within_torch_is_no_line_of_the_users():
    [problem] = problems_in(UNGUARDED("(_export/non_strict_utils.py:1205 in __torch_function__)"))
    assert problem.place is None
