"""Each kind of pin in sizes.toml is reported where the table says, and real torch agrees.

The tests run non-strict export. `python -m tests.sizes.test_pins` also runs Dynamo's two tracers.
"""

import sys

import pytest

import dynlint
from dynlint.torchdb.sizes import listed_shapes, pin_kind, pin_verdict
from dynlint.torchdb.tables import table
from tests.sizes.samples import (
    EXAMPLE,
    HARMLESS,
    OF_A_SITE,
    OTHER,
    PINS,
    SITES,
    UNDER_COMPILE,
    model,
    pin_program,
)

RELEASE = (2, 13)


def is_listed_as_harm(kind, tracer):
    return RELEASE in pin_verdict(kind, tracer).varying


def errors(source, folder):
    (folder / "pyproject.toml").touch()
    (folder / "model.py").write_text(source)
    found = dynlint.check(folder, target_torch="2.13", isolated=True, roots="explicit")
    return [each for each in found if each.effect == "dynamic-shape" or "varies" in each.message]


def onnx_matches(made, shapes):
    import torch

    other = torch.rand(OTHER)
    try:
        program = torch.onnx.export(made, (torch.rand(EXAMPLE),), dynamic_shapes=shapes)
        torch.testing.assert_close(program(other)[0], made(other), atol=1e-4, rtol=1e-4)
    except Exception:
        return False
    return True


def serves_other_sizes(sample, tracer):
    import torch

    made, shapes = model(pin_program(sample, tracer))
    made(torch.rand(EXAMPLE))
    if tracer == "onnx":
        return onnx_matches(made, shapes)
    graphs = []
    try:
        if tracer == "dynamo":
            torch._dynamo.reset()
            run = torch.compile(made, dynamic=True, backend=lambda g, _: graphs.append(g) or g)
            run(torch.rand(EXAMPLE))
        else:
            options = {"dynamic_shapes": shapes, "strict": tracer == "strict-export"}
            run = torch.export.export(made, (torch.rand(EXAMPLE),), **options).module()
        count = len(graphs)
        run(torch.rand(OTHER))
    except Exception:
        return False
    return len(graphs) == count


def test_every_kind_has_a_sample_and_every_forced_parameter_exists():
    assert {*PINS, *UNDER_COMPILE, *OF_A_SITE} == set(table("sizes")["pins"])
    for kind, section in table("sizes")["forced"].items():
        assert kind in PINS
        for parameters, names in section.items():
            for name in names.split():
                known = listed_shapes()[name].parameters
                known += tuple(p.partition("=")[0] for p in table("layers").get(name, "").split())
                assert set(parameters.split()) <= set(known), name


@pytest.mark.parametrize("tracer", SITES)
@pytest.mark.parametrize("kind", PINS)
def test_a_pin_is_an_error_that_names_its_axis(kind, tracer, tmp_path):
    found = errors(pin_program(PINS[kind], tracer), tmp_path)
    assert len(found) == is_listed_as_harm(kind, tracer)
    for finding in found:
        assert (finding.name, finding.severity) == (pin_kind(kind).rule, "error")
        assert pin_kind(kind).does in finding.message and " of `x`" in finding.message


@pytest.mark.parametrize("sample", HARMLESS)
def test_what_forces_nothing_is_quiet(sample, tmp_path):
    assert errors(pin_program(sample, "export"), tmp_path) == []


@pytest.mark.torch
@pytest.mark.parametrize("kind", PINS)
def test_real_export_is_pinned_as_the_table_says(kind):
    pytest.importorskip("torch", minversion="2.13")
    assert serves_other_sizes(PINS[kind], "export") != is_listed_as_harm(kind, "export")


@pytest.mark.torch
@pytest.mark.parametrize("kind", [k for k in PINS if "onnx" in table("sizes")["pins"][k]])
def test_real_onnx_export_differs_where_the_table_says(kind):
    pytest.importorskip("onnxscript")
    pytest.importorskip("onnxruntime")
    assert serves_other_sizes(PINS[kind], "onnx") != is_listed_as_harm(kind, "onnx")


@pytest.mark.torch
@pytest.mark.parametrize("sample", HARMLESS)
def test_real_export_takes_other_sizes_where_nothing_is_reported(sample):
    pytest.importorskip("torch", minversion="2.13")
    assert serves_other_sizes(sample, "export")


if __name__ == "__main__":
    # Under torch.compile a branch costs one more graph at most, which is no harm.
    cells = [(k, t) for k in PINS for t in SITES if t != "onnx" and (k, t) != ("branch", "dynamo")]
    wrong = [(k, t) for k, t in cells if serves_other_sizes(PINS[k], t) == is_listed_as_harm(k, t)]
    print(f"{len(cells) - len(wrong)} of {len(cells)} agree", *wrong, sep="\n")
    sys.exit(bool(wrong))
