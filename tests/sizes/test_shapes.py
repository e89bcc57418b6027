"""The shape rules against real results, at two sizes of the input."""

from unittest import mock

import pytest

import dynlint
from dynlint.infer.domain import sizes
from dynlint.infer.domain.values import Seq
from dynlint.infer.models.torch.shapes import boundary
from dynlint.infer.models.torch.shapes.following import RULES
from dynlint.torchdb.sizes import listed_shapes, shape_rule
from dynlint.torchdb.tables import return_kinds, table
from tests.sizes.samples import EXAMPLE, OTHER, model, program

CALLS = """
x + row; 2 * x[:, :1] < image; -x; x @ x.mT; torch.where(x > 0, row, 0.0); x.masked_fill(row > 0, 1)
x.expand_as(x); row.view_as(row); x.gather(1, x[:, :2].long()); x.clone().add_(row); image[0].T
x.sum(); x.mean((2, 3)); x.sum(dim=-1, keepdim=True); x.std(1, False, True); x.norm(2, 1); x.max(1)
torch.min(x, row); F.cosine_similarity(x, x); torch.var_mean(x, dim=0); x.sort(1); F.mse_loss(x, x)
F.l1_loss(x, x, reduction="none"); F.cross_entropy(x, x[:, 0].long(), reduction="none")
torch.bmm(image, image.mT); image[0] @ row; row @ image.mT; torch.outer(row, row); torch.cdist(x, x)
torch.baddbmm(row[0], image, image.mT); torch.einsum("bchw,...w->hbc", x, row)
torch.einsum("b...w,w->...b", [x, row]); F.linear(tokens, torch.ones(7, c)); F.one_hot(x.long(), 5)
F.embedding(x.long(), torch.ones(3, 7)); F.scaled_dot_product_attention(x, x, x[..., :1])
x.view(b, -1); x.view(-1, h * w); x.reshape((b, 2, -1, h, w)); x.view(x.size())
x.reshape(b, h * w, -1); x[:, :1].expand(-1, 3, -1, w); x.repeat(2, 1, 1, 1, 3); x.tile(2)
x.repeat_interleave(2, dim=2); x.flatten(); x.flatten(1, 2); x.unflatten(1, (2, -1))
x.permute(0, 2, 3, 1); x.transpose(-1, 1); image[0].t(); x.movedim(1, -1); x[:1].squeeze(0)
x[:1, :1].squeeze(); x.squeeze(1); x.unsqueeze(-2); torch.cat([x, x[:, :1]], 1)
torch.cat((x, x), dim=-1); torch.stack([x, x, x], axis=2); x.unbind(1); x.chunk(2, 1); x.chunk(3, 1)
x.split(3, 1); x.split([1, h - 1], dim=2); x.select(2, 0); x.narrow(3, 1, w - 2); x.topk(3, dim=2)
x.index_select(0, torch.arange(w // 4)); F.glu(x, 1); (x @ x.mT).diagonal(0, 2, 3); row.diag()
torch.meshgrid(torch.arange(h), row.long(), indexing="xy"); torch.view_as_real(torch.fft.rfft(x))
torch.view_as_complex(torch.stack([x, x], -1)); torch.fft.irfft2(torch.fft.rfft2(x))
torch.fft.fft(x, n=8, dim=2); torch.stft(image[0], 4, return_complex=True)
torch.istft(torch.stft(row, 4, return_complex=True), 4)
F.conv2d(x, torch.ones(5, c, 3, 1), stride=2, padding=(1, 0))
F.conv_transpose2d(x, torch.ones(c, 3, 4, 4), None, 2, 1); F.avg_pool2d(x, 3, 2, 1)
F.lp_pool2d(x, 2, 2); F.max_pool2d(x, 3, ceil_mode=True); F.max_pool2d(x, 2, return_indices=True)
F.avg_pool2d(x, (h, w)); F.adaptive_avg_pool2d(x, (None, 3)); F.interpolate(x, scale_factor=2.0)
F.interpolate(x, size=(5, w)); F.interpolate(x, scale_factor=0.5); F.pad(x, (1, 2, 0, w))
F.pixel_shuffle(x, 2); F.pixel_unshuffle(x, 2); F.unfold(x, 3, padding=1)
F.fold(F.unfold(x, 3), (h, w), 3); x.unfold(3, 4, 2)
F.grid_sample(x, F.affine_grid(torch.ones(b, 2, 3), (b, c, 5, w), False), align_corners=False)
torch.zeros(b, 3); x.new_ones((h, w)); torch.full((w,), 1.0); torch.randint(0, 5, (b, 2))
torch.eye(w); torch.FloatTensor(h, 2); torch.Tensor([1.0, 2.0]); x.new(x.shape)
torch.tensor([[1, 2, 3]]); torch.arange(w); torch.arange(1, h, 2); torch.arange(0, 1, 0.25)
torch.linspace(0, 1, 7); torch.randperm(b); x[1:]; x[..., None, ::2]; x[:, -1, :-2]; x[:, [0, 2], 1]
x[:, :, torch.arange(3), torch.arange(3)]; x[..., : w // 2]; x[..., -3:]
x[torch.arange(2), :, torch.arange(2)]; einops.rearrange(x, "b (g k) h w -> (b g) (h w) k", g=2)
einops.reduce(x, "b c ... -> b () ...", "sum"); einops.repeat(row, "w -> n 2 w", n=h)
einops.einsum(x, row, "b c h width, width -> h b"); nn.Conv2d(4, 6, 3, 2)(x)
nn.Conv2d(4, 6, 3, padding="same", dilation=2)(x); nn.Linear(4, 9)(tokens)
nn.ConvTranspose2d(4, 2, 3, 2, 1, 1)(x); nn.MaxPool2d(3, 2, 1)(x); nn.AdaptiveAvgPool2d(1)(x)
nn.Embedding(3, 5)(x.long()); nn.Flatten()(x); nn.Unflatten(1, (2, 2))(x); nn.GLU(1)(x)
nn.Upsample(None, 2)(x); nn.LSTM(4, 5, 2, batch_first=True, bidirectional=True)(tokens)
nn.GRU(4, 5)(tokens); nn.LSTMCell(4, 3)(tokens[0])
nn.MultiheadAttention(4, 2)(tokens, tokens, tokens)[0]; nn.ReflectionPad2d(1)(x)
nn.ZeroPad2d((1, 0, 2, 0))(x); nn.PixelShuffle(2)(x); nn.PixelUnshuffle(2)(x); nn.Unfold(2)(x)
nn.BatchNorm2d(4)(x); nn.MSELoss()(x, x); nn.Linear(4, 9).weight; nn.Conv2d(4, 6, (3, 1)).weight
einops.layers.torch.Rearrange("b c h w -> b (h w) c")(x); F.channel_shuffle(x, 2); x.clamp(max=row)
nn.PReLU(4)(x); F.layer_norm(tokens, (c,)); x.scatter(1, x[:, :2].long(), x)
x.index_add(1, torch.arange(2), x[:, :2]); nn.TransformerEncoderLayer(4, 2, 8)(tokens)
nn.TransformerDecoderLayer(4, 2, 8)(tokens, tokens)
"""
EXPRESSIONS = [each.strip() for line in CALLS.split("\n") for each in line.split(";") if each]


def inferred(expressions, folder):
    entries = "".join(f"    {place}: {text},\n" for place, text in enumerate(expressions))
    (folder / "pyproject.toml").touch()
    (folder / "model.py").write_text(program(f"return {{\n{entries}}}"))
    with mock.patch.object(boundary, "note_outputs") as returned:
        dynlint.check(folder, target_torch="2.13", isolated=True, roots="explicit")
    return list(returned.call_args.args[1].entries.values())


def leaves(value, count):
    if type(value) is not Seq:
        return [value]
    found = [leaf for item in value.items for leaf in leaves(item, 0)]
    return found + [value.rest] * (count - len(found))


def faults(text, value, torch):
    from torch.utils._pytree import tree_leaves

    made, _ = model(program(f"return {text}"))
    inputs = [torch.rand(size) for size in (EXAMPLE, OTHER)]
    results = [tree_leaves(made(x)) for x in inputs]
    for tensor, *real in zip(leaves(value, len(results[0])), *results, strict=True):
        if tensor.shape is None or tensor.shape.rank != real[0].dim():
            yield f"{text}: {tensor.shape} for {real[0].shape}"
            continue
        for dim, *lengths in zip(tensor.shape.dims, *(each.shape for each in real), strict=True):
            is_right = sizes.is_fixed(dim) if lengths[0] == lengths[1] else sizes.varies(dim)
            if formula := sizes.spelled(dim):
                is_right &= [eval(formula, {"x": x}) for x in inputs] == lengths
            if not is_right:
                yield f"{text}: {dim} for {lengths}"


def test_the_table_and_the_rules_name_each_other_and_calls_that_exist():
    assert set(table("shapes")) == set(RULES)
    assert {shape_rule(name) for name in return_kinds()} >= set(listed_shapes().values()) - {None}
    reachable = {name.rpartition(".")[2] for name in return_kinds()}
    assert [name for name in listed_shapes() if name.rpartition(".")[2] not in reachable] == []


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
def test_each_rule_gives_the_real_shape(tmp_path):
    torch = pytest.importorskip("torch")
    with mock.patch.dict(RULES, {kind: mock.Mock(wraps=rule) for kind, rule in RULES.items()}):
        values = inferred(EXPRESSIONS, tmp_path)
        assert [kind for kind, rule in RULES.items() if not rule.called] == ["unknown"]
    pairs = zip(EXPRESSIONS, values, strict=True)
    assert [fault for text, value in pairs for fault in faults(text, value, torch)] == []


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore")
def test_every_name_that_takes_the_plainest_arguments_gives_the_real_shape(tmp_path):
    torch = pytest.importorskip("torch")
    spellings = {"Tensor": "x.clone().{}({})", "torch.nn": "nn.{}()(x.clone(), {})"}
    arguments = {"same": "", "broadcast": "row", "reduce": "dim=2", "loss": "x"}
    expressions = []
    for name in return_kinds():
        owner, _, short = name.rpartition(".")
        if (listed := shape_rule(name)) and listed.kind in arguments:
            call = spellings.get(owner, f"{owner}.{{}}(x.clone(), {{}})")
            text = call.format(short, arguments[listed.kind])
            try:
                result = model(program(f"return {text}"))[0](torch.rand(EXAMPLE))
            except Exception:
                continue
            expressions += [] if isinstance(result, str) else [text]
    assert len(expressions) > 400
    pairs = zip(expressions, inferred(expressions, tmp_path), strict=True)
    assert [fault for text, value in pairs for fault in faults(text, value, torch)] == []
