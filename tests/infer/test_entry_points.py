"""Each way to ask for compiling, and the mode that it asks for."""

import pytest

import dynlint
from tests.infer.projects import write

# Each line of `step` tells modes apart.
PROBE = """
import functools, math

{decorator}
def step(x: torch.Tensor):
    if not torch.compiler.is_dynamo_compiling():
        assert x.all()
    if x.any():
        x = x + 1
    return math.log(x.shape[0])

class Net(nn.Module):
    def forward(self, x):
        return step(x)

net, inputs = Net(), (torch.ones(2),)
{call}
"""
CONSEQUENCES = {
    "splits the graph": "compile",
    "fails under fullgraph=True": "fullgraph",
    "fails the export": "strict export",
}


def mode_of(folder, call="", decorator="", target_torch="2.13", **settings):
    path = write(folder, PROBE.format(call=call, decorator=decorator))
    findings = dynlint.check(path, roots="explicit", target_torch=target_torch, **settings)
    found = {finding.name: finding for finding in findings}
    if not found:
        return None
    assert found["tensor-branch"].severity == "error"
    mode = CONSEQUENCES[found["tensor-branch"].message.rpartition(", which ")[2]]
    if "tensor-assert" in found:
        mode = mode.removeprefix("strict ")
    return f"{mode}, dynamic" if found["float-shape-math"].severity == "error" else mode


@pytest.mark.parametrize(
    ("call", "mode"),
    [
        ("torch.compile(net)", "compile"),
        ("torch.compile(model=net)", "compile"),
        ("torch.compile(step)", "compile"),
        ("step = torch.compile(step, fullgraph=True)", "fullgraph"),
        ("net = torch.compile(net, mode='max-autotune')", "compile"),
        ("net.forward = torch.compile(net.forward, fullgraph=True)", "fullgraph"),
        ("torch.compile(net, fullgraph=False, dynamic=False)", "compile"),
        ("torch.compile(net, dynamic=True)", "compile, dynamic"),
        ("torch.compile(net, fullgraph=True, dynamic=True)", "fullgraph, dynamic"),
        ("options = {'fullgraph': True}; torch.compile(net, **options)", "fullgraph"),
        ("torch.compile(fullgraph=True)(net)", "fullgraph"),
        ("torch.compile(lambda t: step(t))", "compile"),
        ("torch.compile(functools.partial(step))", "compile"),
        ("torch.compile(nn.Sequential(net))", "compile"),
        ("torch.compile(nn.parallel.DistributedDataParallel(net))", "compile"),
        ("torch.compiler.compile(net)", "compile"),
        ("from torch import compile as fast; fast(net)", "compile"),
        ("whole = functools.partial(torch.compile, fullgraph=True); whole(net)", "fullgraph"),
        ("if __name__ == '__main__': torch.compile(net)", "compile"),
        ("net.compile()", "compile"),
        ("net.compile(fullgraph=True)", "fullgraph"),
        ("torch._dynamo.optimize('eager')(net)", "compile"),
        ("torch._dynamo.optimize('eager', nopython=True)(net)", "fullgraph"),
        ("torch._dynamo.explain(net)(*inputs)", "compile"),
        ("torch._dynamo.export(net)(*inputs)", "strict export"),
        ("torch.export.export(net, inputs)", "export"),
        ("torch.export.export(net, args=inputs, strict=True)", "strict export"),
        ("torch.export.export(net, inputs, dynamic_shapes=({0: dim},))", "export, dynamic"),
        ("torch.export.export(net, inputs, dynamic_shapes=None)", "export"),
        ("from torch.export import export as save; save(net, inputs)", "export"),
        ("torch.export.draft_export(net, inputs)", "export"),
        ("torch.onnx.export(net, inputs, 'net.onnx')", "export"),
        ("torch.onnx.export(net, inputs, 'net.onnx', dynamo=True)", "export"),
        ("torch.onnx.export(net, inputs, dynamic_axes={'x': [0]})", "export, dynamic"),
        ("torch.onnx.dynamo_export(net, *inputs)", "export"),
        ("torch._export.aot_compile(net, inputs)", "export"),
        ("torch._inductor.aoti_compile_and_package(torch.export.export(net, inputs))", "export"),
        ("net(*inputs)", None),
        ("torch.compile(net, disable=True)", None),
        ("torch.onnx.export(net, inputs, 'net.onnx', dynamo=False)", None),
        ("torch.jit.trace(net, inputs)", None),
        ("import keras; keras.Model().compile(net)", None),
        ("compile(net, 'net.py', 'exec')", None),
    ],
)
def test_a_call_sets_the_mode(call, mode, tmp_path):
    assert mode_of(tmp_path, call) == mode


@pytest.mark.parametrize(
    ("decorator", "mode"),
    [
        ("@torch.compile", "compile"),
        ("@torch.compile()", "compile"),
        ("@torch.compile(fullgraph=True)", "fullgraph"),
        ("@torch.compiler.compile(dynamic=True)", "compile, dynamic"),
        ("@functools.partial(torch.compile, fullgraph=True)", "fullgraph"),
        ("@torch.no_grad()\n@torch.compile", "compile"),
        ("@torch.compile\n@torch.no_grad()", "compile"),
        ("@torch._dynamo.optimize('inductor')", "compile"),
        ("@torch.compile(disable=True)", None),
        ("@torch.jit.script", None),
    ],
)
def test_a_decorator_sets_the_mode(decorator, mode, tmp_path):
    assert mode_of(tmp_path, decorator=decorator) == mode


@pytest.mark.parametrize(
    "decorator",
    [
        "whole = torch.compile(fullgraph=True)\n@whole",
        "def whole(f): return torch.compile(f, fullgraph=True)\n@whole",
    ],
)
def test_a_decorator_of_the_project_may_compile(decorator, tmp_path):
    assert mode_of(tmp_path, decorator=decorator) == "fullgraph"


@pytest.mark.parametrize(
    ("call", "target", "mode"),
    [
        ("torch.export.export(net, inputs)", "2.7", "strict export"),
        ("torch.export.export(net, inputs)", "2.8", "export"),
        ("torch.export.export(net, inputs, strict=False)", "2.7", "export"),
        ("torch.onnx.export(net, inputs, 'net.onnx')", "2.8", None),
        ("torch.onnx.export(net, inputs, 'net.onnx')", "2.9", "export"),
    ],
)
def test_the_defaults_are_those_of_the_target(call, target, mode, tmp_path):
    assert mode_of(tmp_path, call, target_torch=target) == mode


@pytest.mark.parametrize(
    ("call", "settings", "mode"),
    [
        ("torch.compile(net)", {"mode": "fullgraph"}, "fullgraph"),
        ("torch.compile(net)", {"mode": "export"}, "export"),
        ("torch.compile(net, fullgraph=True)", {"mode": "compile"}, "compile"),
        ("torch.compile(net)", {"dynamic": True}, "compile, dynamic"),
        ("", {"entry_points": ["model.step"], "mode": "fullgraph"}, "fullgraph"),
        ("", {"mode": "fullgraph"}, None),
    ],
)
def test_settings_win_over_the_call(call, settings, mode, tmp_path):
    assert mode_of(tmp_path, call, **settings) == mode
