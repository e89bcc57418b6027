"""Code that each rewrite must change, with part of what it must become."""

from __future__ import annotations

from typing import NamedTuple

from tests.rewrite.fixing import model


class Example(NamedTuple):
    body: str
    becomes: str
    init: str = ""
    top: str = ""
    is_safe: bool = False
    harm: str = "break"
    """What goes wrong before: a "break", one with "dynamic" sizes, or a failed "export"."""
    bad_values: bool = False
    """Its condition admits inf and NaN in the inputs, as that of a safe one always does."""

    @property
    def source(self) -> str:
        return model(self.body, self.init, self.top)


LINEAR = "self.proj = nn.Linear(4, 4)"

EXAMPLES = {
    # Sizes
    "floor": Example(
        "h, w = x.shape\nreturn x.reshape(int(h * w / 4), 4) + int(h / 3)",
        "x.reshape(h * w // 4, 4) + h // 3",
        is_safe=True,
        harm="export",
    ),
    "exact-float-factor": Example(
        "h, w = x.shape\nreturn x.reshape(int(h * 0.25 * w), 4)",
        "h * w // 4",
        is_safe=True,
        harm="export",
    ),
    "ceiling": Example(
        "n = x.size(0)\nreturn x * int(np.ceil(n / 3))",
        "x * ((n + 2) // 3)",
        is_safe=True,
        harm="export",
    ),
    "ceiling-by-setting": Example(
        "return x + int(np.ceil(x.shape[0] / self.window))",
        "(x.shape[0] + self.window - 1) // self.window",
        "self.window = 3",
        harm="export",
    ),
    "window-reverse": Example(
        """
        windows, size = x.reshape(-1, 1, 1).repeat(1, 2, 2), 2
        H, W = 4, 4
        batch = int(windows.shape[0] / (H * W / size / size))
        return windows.view(batch, H, W)
        """,
        "windows.shape[0] * size * size // (H * W)",
        harm="export",
    ),
    "numpy-product": Example(
        "return x.reshape(int(np.prod(x.shape)))", "x.reshape(x.numel())", is_safe=True
    ),
    "tensor-product": Example(
        "return x.reshape(int(torch.tensor(x.shape).prod()))", "x.reshape(x.numel())", is_safe=True
    ),
    "size-through-tensor": Example(
        "return x * torch.tensor(x.shape)[0].item()", "x * x.shape[0]", is_safe=True
    ),
    "axes": Example(
        "axes = torch.arange(1, x.dim()).tolist()\nreturn x.sum(axes)",
        "list(range(1, x.dim()))",
        is_safe=True,
    ),
    "divmod": Example(
        "whole, rest = divmod(x.shape[0], 2)\nreturn x * whole + rest",
        "(x.shape[0] // 2, x.shape[0] % 2)",
        is_safe=True,
        harm="dynamic",
    ),
    "causal-flag": Example(
        "q = x[None]\nreturn F.scaled_dot_product_attention(q, q, q, is_causal=q.size(1) > 1)",
        "is_causal=True if q.size(1) > 1 else False",
        is_safe=True,
        harm="dynamic",
    ),
    # Constants
    "fraction": Example(
        "return x * math.ceil(self.segment * self.rate)",
        "self.rate = 2\n        self._cached_rate_ceil = math.ceil(self.segment * self.rate)",
        "self.segment = Fraction(39, 5)\nself.rate = 2\nself.other = 1",
    ),
    "decimal-without-constructor": Example(
        'return x * float(Decimal("1.25"))', '_MODEL_FLOAT = float(Decimal("1.25"))\n\n\nclass'
    ),
    "parsed-settings": Example(
        'options = json.loads(self.spec)\nreturn x * options["scale"]',
        "options = self._cached_spec_options",
        "self.spec = '{\"scale\": 2}'",
    ),
    "array-that-is-changed": Example(
        """
        table = np.interp(np.arange(4), [0, 3], [1.0, 0.1])
        return x * torch.from_numpy(table).mul_(2).float()
        """,
        "table = _MODEL_TABLE.copy()",
    ),
    # Reports
    "print": Example(
        'print("rows", x.shape[0])\nLOG.info("done")\nreturn x * 2',
        'is_compiling():\n            print("rows", x.shape[0])\n            LOG.info("done")\n',
        bad_values=True,
    ),
    "logging-in-try": Example(
        'try:\n    LOG.warning("%s", x.sum().item())\nfinally:\n    x = x * 2\nreturn x',
        "try:\n            if not torch.compiler.is_compiling():",
    ),
    "check-that-warns": Example(
        'if x.sum() > 0 or y.sum() > 9:\n    warnings.warn("large")\nreturn x * 2',
        "is_compiling() and (x.sum() > 0 or y.sum() > 9):\n            warnings.warn",
    ),
    "clock": Example(
        "start = time.time()\nx = x * 2\nself.took = time.time() - start\nreturn x",
        "start = 0.0 if torch.compiler.is_compiling() else time.time()",
    ),
    "timestamp": Example(
        "self.stamp = datetime.now()\nreturn x * 2", "is_compiling():\n            self.stamp"
    ),
    "progress-bar": Example(
        "for step in tqdm(range(2), disable=True):\n    x = x + step\nreturn x",
        "range(2) if torch.compiler.is_compiling() else tqdm(",
        top="from tqdm import tqdm",
    ),
    # Empty and full masks
    "empty-fill": Example(
        "h = x * 2\nmask = h > 3\nif mask.any():\n    h = h.masked_fill(mask, 0.0)\nreturn h",
        "mask = h > 3\n        h = h.masked_fill(mask, 0.0)",
    ),
    "empty-write": Example(
        "h = x + 1\nmask = y > 1.5\nif mask.sum() > 0:\n    h[mask] = -3.0\nreturn h",
        "mask = y > 1.5\n        h[mask] = -3.0",
    ),
    "empty-early-return": Example(
        "mask = y > 1.5\nif not mask.any():\n    return x\nreturn x.masked_fill(mask, -1e4)",
        "mask = y > 1.5\n        return x.masked_fill",
    ),
    "empty-update": Example(
        "h = x + 1\nmask = x > 1.5\nif self.training and mask.any():\n    h[mask] *= 2\nreturn h",
        "if self.training:\n            h[...] = torch.where(mask, h * 2, h)",
    ),
    "full-mask": Example(
        "keep = (y < 1.5).float()\nmask = keep if 0 in keep else None\n"
        "return x if mask is None else x * mask",
        "keep if torch.compiler.is_compiling() or 0 in keep else None",
    ),
    # Branches
    "if": Example(
        "if x.mean() > 0:\n    x = x - 1\nreturn x", "x = torch.where(x.mean() > 0, x - 1, x)"
    ),
    "if-else": Example(
        "if not x.sum() > 0:\n    h = x.tanh()\nelse:\n    h = -x\nreturn h",
        "h = torch.where(x.sum() > 0, -x, x.tanh())",
    ),
    "elif": Example(
        """
        if x.mean() > 0.3:
            h = x * 2
        elif x.mean() < -0.3:
            h = x * 3
        else:
            h = x.sin()
        return h
        """,
        "x.mean() > 0.3, x * 2, torch.where(x.mean() < -0.3, x * 3, x.sin())",
    ),
    "early-returns": Example(
        "if x.mean() > 0.3:\n    return x\nelif x.mean() < -0.3:\n    return -x\nreturn x * 2",
        "return torch.where(x.mean() > 0.3, x, torch.where(x.mean() < -0.3, -x, x * 2))",
    ),
    "steps-after-return": Example(
        "if x.sum() > 0:\n    return x\nh = x.tanh()\nh = h * 2\nreturn h",
        "h = x.tanh()\n        return torch.where(condition, x, h * 2)",
    ),
    "ternary": Example("return 2 * (x if x.sum() > 0 else -x)", "2 * (torch.where("),
    "tuples": Example(
        "return (x * 2, y) if x.sum() > 0 else (x, y)", "(torch.where(x.sum() > 0, x * 2, x), y)"
    ),
    "training-conjunct": Example(
        "if x.sum() > 0 and self.training:\n    h = x.relu()\nelse:\n    h = x * 2\nreturn h",
        "if self.training:\n            h = torch.where(x.sum() > 0, x.relu(), x * 2)\n"
        "        else:\n            h = x * 2",
    ),
    "two-tests": Example(
        "if x.sum() > 0 and not y.sum() > 0:\n    x = x * 2\nreturn x",
        "(x.sum() > 0) & ~(y.sum() > 0)",
    ),
    "either-test": Example(
        "if x.sum() > 1 or y.sum() > 1:\n    x = x * 2\nreturn x", "(x.sum() > 1) | (y.sum() > 1)"
    ),
    "augmented": Example("h = x + 1\nif x.sum() > 0:\n    h *= 2 + 1\nreturn h", "h * (2 + 1), h)"),
    "test-reads-target": Example(
        "if x.sum() > 0:\n    x = -x\n    y = y * 2\nreturn x, y",
        "condition = x.sum() > 0\n        x = torch.where(condition, -x, x)",
    ),
    "different-targets": Example(
        "if x.sum() > 0:\n    x = -x\nelse:\n    y = y * 2\nreturn x, y",
        "y = torch.where(condition, y, y * 2)",
    ),
    "clamp-of-infinities": Example(
        """
        h = x / (y < 1.5)
        if torch.isinf(h).any():
            limit = torch.finfo(h.dtype).max - 1000
            h = torch.clamp(h, min=-limit, max=limit)
        return h
        """,
        "h = torch.where(condition, torch.clamp(h, min=-limit, max=limit), h)",
    ),
    "guarded-division": Example(
        "total = (x - 1.5).relu().sum()\nreturn x / total if total > 0 else x",
        "x / torch.where(total > 0, total, 1)",
    ),
    "guarded-root": Example(
        "h = x + 1.5\nif h.min() > 0:\n    h = h.sqrt()\nreturn h",
        "torch.where(condition, h, 1).sqrt()",
    ),
    "one-element-test": Example(
        "total = x.sum()\nreturn total * 2 if y[:1, :1] > 0 else total", ".reshape(())"
    ),
    "item-in-test": Example(
        "if x.mean().item() > 0:\n    x = -x\nreturn x", "torch.where(x.mean() > 0, -x, x)"
    ),
    "allclose": Example(
        "h = x.tanh()\nreturn h if torch.allclose(h, x, atol=0.7) else x",
        "torch.isclose(h, x, atol=0.7).all()",
    ),
    "chosen-number": Example(
        "gain = 0.5 if y.sum() > 0 else 2.0\nreturn x * gain", "torch.where(y.sum() > 0, 0.5, 2.0)"
    ),
    "helper": Example(
        "return limit(x, x.max()) + limit(y, 3)",
        "torch.as_tensor(peak > 1).reshape(())",
        top="def limit(x, peak):\n    return x.tanh() if peak > 1 else x",
    ),
    # Checks
    "raise": Example(
        'if x.max() > 1.5:\n    raise ValueError("too large")\nreturn x * 2',
        'torch._assert_async(~(x.max() > 1.5), "too large")',
        bad_values=True,
    ),
    "assert": Example(
        'assert x.max() < 1.5, f"peak is {x.max()}"\nreturn x * 2',
        '(x.max() < 1.5, "expected: x.max() < 1.5")\n        else:\n            assert x.max()',
        bad_values=True,
    ),
    "negated-assert": Example(
        "assert not (x > 1.5).any() and y.sum() < 9\nreturn x * 2",
        "assert ~(x > 1.5).any() & (y.sum() < 9)",
    ),
    "check-of-item": Example(
        'torch._check((x < 1.5).all().item(), lambda: "large")\nreturn x * 2',
        'torch._assert_async((x < 1.5).all(), "large")',
    ),
    "count-of-selected": Example(
        """
        mask = y.sum(1) > 0
        if self.training and x[mask].numel() != 4:
            count = mask.sum()
            raise ValueError(f"{count} rows")
        return x * 2
        """,
        "mask.sum() * x.shape[mask.dim() :].numel() != 4",
    ),
    "all-alike": Example(
        'if len(torch.unique((y > 1.5).sum(1))) > 1:\n    raise ValueError("odd")\nreturn x * 2',
        ".flatten().diff().any()",
    ),
    # Masks
    "masked-copy": Example(
        "h = x * 2\nmask = x > 0\nh[mask] = x[mask]\nreturn h",
        "h[...] = torch.where(mask, x, h)",
        bad_values=True,
    ),
    "masked-copy-into-view": Example(
        "h = x * 2\nrow = h[0]\nmask = y > 0\nh[mask] = y[mask]\nreturn h, row", "h[...] = "
    ),
    "masked-scale": Example("h = x + 1\nh[h < 0] *= 1.2\nreturn h", "(h < 0, h * 1.2, h)"),
    "masked-logarithm": Example(
        "h = x * 2\nh[x > 0] = x[x > 0].log()\nreturn h", "torch.where(selected, x, 1).log()"
    ),
    "masked-rows": Example(
        "h = x * 2\nh[x.sum(-1) > 0] *= self.gain\nreturn h",
        "selected = (x.sum(-1) > 0).unsqueeze(-1)",
        "self.gain = nn.Parameter(torch.randn(4))",
    ),
    "masked-sum": Example(
        "return x[x > 0].sum()", "torch.where(x > 0, x, 0).sum()", bad_values=True
    ),
    "masked-row-mean": Example(
        "mask = x.sum(-1) > 0\nreturn x[mask].abs().mean()",
        "/ selected.expand_as(x).sum()",
    ),
    "masked-select": Example(
        "hard = x.masked_select(y > 0)\nreturn hard.square().sum()", "torch.where(y > 0, x, 0)"
    ),
    # Numbers and copies
    "item": Example("peak = x.abs().max().item()\nreturn x / (peak + 1)", "max().detach()\n"),
    "truncation": Example("return x * int(y.sum())", "y.sum().detach().long()"),
    "math-of-tensor": Example("return x / math.sqrt(y.var())", "y.var().detach().sqrt()"),
    "unpacked": Example(
        "a, b, c, d = y.mean(0).tolist()\nreturn x * a + b - c * x / d", ".detach().unbind()"
    ),
    "copy-of-detached": Example(
        "h = copy.deepcopy((x * 2).detach())\nh += 1\nreturn h * x",
        "2).detach().clone()",
        is_safe=True,
    ),
    "copy-of-buffer": Example(
        "h = copy.deepcopy(self.table)\nh += 1\nreturn h * x",
        "self.table.detach().clone()",
        'self.register_buffer("table", torch.ones(4))',
    ),
    "number-through-builtins": Example(
        "n = (y > 0).sum().item()\nreturn torch.div(x.sum(), max(n, 1e-6))",
        "torch.clamp(n, min=1e-6)",
    ),
    "number-into-helper": Example(
        "return shrink(x, y.abs().max().item())",
        "shrink(x, y.abs().max().detach())",
        top="def shrink(t, peak):\n    step = peak / 7\n    return (t / step).round() * step",
    ),
    "number-out-of-helper": Example(
        "return x * gain(y.sum())",
        "torch.where(torch.as_tensor(total > 0).reshape(()), 0.5, 1.0)",
        top="def gain(total):\n    if total > 0:\n        return 0.5\n    return 1.0",
    ),
    "number-into-slots": Example(
        "h = x * 2\nfor i in range(3):\n    h[i, 0] = (y > i).sum().item()\nreturn h",
        "h[i, 0] = (y > i).sum()\n",
    ),
    "fill-value": Example(
        "return x + x.new_full((3, 4), y.detach().min())", "new_empty((3, 4)).fill_("
    ),
    "write-at-an-index": Example(
        "h = x * 2\nh[0, y[0].argmax()] = 0\nreturn h", "h[0, y[0].argmax().reshape(1)] = 0"
    ),
    "counts": Example(
        "return x * torch.bincount(y.argmax(1), minlength=4)", "F.one_hot(y.argmax(1), 4).sum(0)"
    ),
    "numpy-on-a-number": Example(
        "return x * float(np.log(self.width) / np.sqrt(x.shape[0]))",
        "float(math.log(self.width) / math.sqrt(x.shape[0]))",
        "self.width = 3",
        harm="strict export",
    ),
    "distinct-axes": Example(
        """
        axes = np.unique([1] + list(range(x.dim()))).astype(int)
        for axis in sorted(axes, reverse=True):
            x = x.sum(int(axis))
        return x
        """,
        "sorted(set([1] + list(range(x.dim()))))",
    ),
    "round-trip": Example(
        "h = y.detach().numpy()\nreturn x * torch.from_numpy(special.erf(np.abs(h) * 2))",
        "x * torch.special.erf(torch.abs(h) * 2)",
        top="from scipy import special",
    ),
    # More selections and lengths
    "selection-in-steps": Example(
        """
        gap = (x - y).abs()
        small = gap[gap < 1]
        large = gap[gap >= 1]
        first = torch.log(1 + small / self.eps)
        return (first.sum() + (large - 1).sum()) / (len(first) + len(large))
        """,
        "small_mask = gap < 1\n        small = torch.where(small_mask, gap, 1)",
        "self.eps = 2",
    ),
    "selection-after-exp": Example("return x[x > 0].exp().sum()", "1).exp(), 0).sum()"),
    "selected-peak": Example(
        "h = x.float()\nreturn h[h >= h.mean()].max()", "h, -torch.inf).max()"
    ),
    "selected-columns": Example(
        "h, keep = x.view(3, 4), y.view(-1)[:4].flatten() > 0\nreturn h[:, keep].sum(dim=1)",
        "torch.where(keep, h, 0).sum(1)",
    ),
    "selected-loss": Example(
        "mask = y >= y.mean()\nreturn F.l1_loss(x[mask], y[mask])",
        'torch.where(mask, x, 0), torch.where(mask, y, 0), reduction="sum"',
    ),
    "selected-logits": Example(
        "mask = y > -1\nreturn F.binary_cross_entropy_with_logits(x[mask], y[mask])",
        'reduction="none"',
    ),
    "window-into-a-slot": Example(
        """
        starts, out = y.argmax(1) % 3, torch.zeros_like(x[:, :2])
        for i in range(x.size(0)):
            start = starts[i]
            end = start + 2
            out[i] = x[i, start:end]
        return out
        """,
        "starts[i]\n            out[i] = x[i, start + torch.arange(2, device=x.device)]",
    ),
    "old-reduction": Example(
        "return nn.MSELoss(size_average=False)(x, y)", 'nn.MSELoss(reduction="sum")'
    ),
    "divisor-through-a-table": Example(
        """
        count = torch.clamp((y > 0).float().sum(), min=1).item()
        return [lookup(name, x, count) for name in ("sum", "square")]
        """,
        "min=1).detach()",
        top="""
        def total(t, count, log=True):
            return torch.sum(t) / count

        def squares(t, count):
            return torch.square(t).sum() / count

        def lookup(name, t, count, **options):
            table = {"sum": total, "square": squares}
            return table[name](t, count, **options)
        """,
    ),
    "ignored-labels": Example(
        "labels = y.argmax(1)\nmask = labels >= labels.max()\n"
        "return F.cross_entropy(x[mask], labels[mask])",
        "torch.where(mask, labels, -100).flatten()",
    ),
    "ignored-pixels": Example(
        """
        labels = y.argmax(1)
        mask = labels >= labels.max()
        labels = labels[mask]
        scores = x[mask.view(3, 1).repeat(1, 4)].view(-1, 4)
        return F.cross_entropy(scores, labels, reduction="sum")
        """,
        ").contiguous().view(-1, 4)",
    ),
    "active-tokens": Example(
        """
        active = y.view(-1) > -0.5
        scores = x.view(-1, 1).repeat(1, 3).cumsum(1)[active]
        return F.cross_entropy(scores, self.labels.view(-1)[active])
        """,
        "torch.where(active, self.labels.view(-1).long(), -100)",
        'self.register_buffer("labels", eval("torch.arange(12) % 3"))',
    ),
    "selected-boxes": Example(
        """
        positive = (y.sum(1) > 0).unsqueeze(1).expand_as(x)
        boxes = x[positive].view(-1, 4)
        wanted = y[positive].view(-1, 4)
        return F.smooth_l1_loss(boxes, wanted, size_average=False)
        """,
        'F.smooth_l1_loss(boxes, wanted, reduction="sum")',
    ),
    "count-that-may-be-none": Example(
        "n = (y > 0).sum().item()\nreturn x if n is None else x / (n + 1)", "n = (y > 0).sum()\n"
    ),
    "clamp-before-a-tuple-grows": Example(
        """
        h = x * 2
        if h.max() > 3:
            h = h.clamp(max=3)
        outputs = (h,)
        outputs += (y,)
        return outputs
        """,
        "torch.where(h.max() > 3",
    ),
    "variable-imported-twice": Example(
        "return y * Variable(x)",
        "y * x.detach()",
        top="from torch.autograd import Variable\nfrom torch.autograd.variable import Variable\n",
        is_safe=True,
    ),
    "weights-of-a-batch": Example(
        "rows = []\nfor row, w in zip(x, y[:, 0].tolist()):\n    rows.append(row * w)\nreturn rows",
        "zip(x, y[:, 0].detach().clone().unbind())",
    ),
    "named-count-check": Example(
        """
        count = (y > 0).sum().item()
        limit = x.shape[0] + 4
        if count > limit:
            raise ValueError(f"{count} tokens, but {limit} features")
        return x * 2
        """,
        "torch._assert_async(~(count > limit)",
    ),
    "named-count-guard": Example(
        """
        loss = x.square().sum()
        count = int((y > 1.5).sum().item())
        if count > 0:
            loss = loss / count
        return loss
        """,
        "loss / torch.where(condition, count, 1)",
    ),
    "named-peak": Example(
        "peak = x.abs().max().item()\nreturn x / peak if peak > 2 else x",
        "peak = x.abs().max().detach()",
    ),
    "range-of-ids": Example(
        """
        ids = (y * 2).long()
        if int(ids.min()) < -3 or int(ids.max()) >= 3:
            raise ValueError("out of range")
        return x * ids
        """,
        "torch._assert_async(~((ids.min() < -3) | (ids.max() >= 3))",
    ),
    "guarded-masked-loss": Example(
        """
        valid = y > 1.5
        if not valid.any():
            return x.sum() * 0
        return (x[valid] - y[valid]).abs().mean()
        """,
        "condition, valid.sum(), 1",
    ),
    "guarded-cross-entropy": Example(
        """
        labels = y.argmax(1)
        keep = labels > 2
        if keep.sum() == 0:
            return x.sum() * 0
        return F.cross_entropy(x[keep], labels[keep])
        """,
        "return torch.where(keep.sum() == 0, x.sum() * 0, F.cross_entropy(",
    ),
    "masked-accuracy": Example(
        "return x.sum() * (x > y)[y > -1].float().mean()", "x > y, 0).float().sum()"
    ),
    "warning-before-repair": Example(
        "if x.max() > 1.5:\n    print('large')\n    x = x.clamp(max=1.5)\nreturn x",
        "if not torch.compiler.is_compiling() and x.max() > 1.5:",
    ),
    "nan-check-of-a-number": Example(
        """
        loss = (x + 2).log().sum()
        if math.isnan(loss.item()):
            raise ValueError("not a number")
        return loss
        """,
        "torch._assert_async(~torch.isnan(loss)",
    ),
    "paired-reads": Example(
        "low, high = x.min().item(), x.max().item()\nreturn (x - low) / (high - low)",
        "low, high = x.min().detach(), x.max().detach()",
    ),
    "count-of-positions": Example(
        "n = (y > 0).nonzero().size(0)\nreturn x / max(n, 1)", "n = torch.count_nonzero(y > 0)"
    ),
    "symmetric-clamp": Example(
        "s = y.std().item()\nreturn x.clamp(-s, 2 * s)", "s = y.std().detach()"
    ),
    "random-crop": Example(
        """
        top = torch.randint(0, 2, (1,)).item()
        left = torch.randint(0, 3, (1,)).item()
        return x[..., top : top + 2, left : left + 2]
        """,
        "-2, top + torch.arange(2, device=x.device)",
    ),
    "factor-first": Example(
        "h = (x * 2).add_(0.5, y)\nreturn h.addcmul_(2, x, y)",
        ".add_(y, alpha=0.5)\n        return h.addcmul_(x, y, value=2)",
    ),
    "private-tracing-query": Example(
        "return x if torch._C._is_tracing() else x * 2", "torch.jit.is_tracing()", is_safe=True
    ),
    "limit-from-numpy": Example(
        """
        low = float(np.finfo(torch.tensor(0, dtype=x.dtype).numpy().dtype).min)
        return x.masked_fill(y > 0, low).softmax(-1)
        """,
        "low = torch.finfo(x.dtype).min",
    ),
    "silenced-warnings": Example(
        'with warnings.catch_warnings():\n    warnings.simplefilter("ignore")\n    return x * 2',
        "if not torch.compiler.is_compiling():",
    ),
    "write-at-positions": Example("h = x * 2\nh[torch.where(y > 0)] = 0\nreturn h", "h[y > 0] = 0"),
    "mean-up-to-a-length": Example(
        "n = (y[0] > 0).sum() + 1\nreturn x[:, :n].mean(dim=1)", "< n, x.movedim(1, -1), 0"
    ),
    # More branches
    "mean-or-zero": Example(
        "n = (y > 1.5).sum()\nshare = x.sum() / n if n > 0 else 0\nreturn x * share",
        "x.sum() / torch.where(n > 0, n, 1), 0)",
    ),
    "focal-loss": Example(
        """
        p, hits = x.sigmoid(), (y > 1.5).float()
        found = (p.log() * hits).sum()
        missed = ((1 - p).log() * (1 - hits)).sum()
        if hits.sum() == 0:
            return -missed
        return -(found + missed) / hits.sum()
        """,
        "torch.where(condition, 1, hits.sum())",
    ),
    "singular-helper": Example(
        "if x.min() > -1.5:\n    x = root(x + 1.5)\nreturn x",
        "root(torch.where(condition, x + 1.5, 1))",
        top="def root(t):\n    return t.sqrt() * 2",
    ),
    "branch-on-an-array": Example(
        "h = x.detach().numpy()\nreturn x / 2 if np.max(h) > 1.5 else x + 1",
        "torch.as_tensor(np.max(h) > 1.5)",
    ),
    "range-check": Example(
        'if x.min() < -1.9 or x.max() > 1.9:\n    raise ValueError("out")\nreturn x * 2',
        "~((x.min() < -1.9) | (x.max() > 1.9))",
    ),
    "any-of-many": Example(
        "if any(h.max() > 1.5 for h in x.chunk(2, 1)):\n    x = x / 2\nreturn x",
        "torch.stack([h.max() > 1.5 for h in x.chunk(2, 1)]).any()",
    ),
    "in-a-lambda": Example(
        "return apply(lambda h: h / 2 if h.max() > 1.5 else h, x * 1)",
        "lambda h: torch.where(h.max() > 1.5, h / 2, h)",
        top="def apply(f, t):\n    return f(t)",
    ),
    # Older calls, and things built on every call
    "variable": Example(
        "return x * Variable(y * 2) + Variable(torch.ones(4), requires_grad=False)",
        "x * (y * 2).detach() + torch.ones(4)",
        top="from torch.autograd import Variable",
        is_safe=True,
    ),
    "resize": Example(
        "return x + x.data.new().resize_(x.size(0), 4).fill_(1)",
        "x.data.new_empty((x.size(0), 4)).fill_(1)",
        is_safe=True,
    ),
    "fresh-norm": Example(
        "norm = nn.LayerNorm(x.size(1)).to(x.device)\nreturn norm(x) * nn.BatchNorm1d(4)(y)",
        "layer_norm(x, [x.size(1)]) * F.batch_norm(y, None, None, training=True)",
    ),
    "attention-backend": Example(
        "q = x[None]\nwith torch.backends.cuda.sdp_kernel(enable_flash=False):\n"
        "    return F.scaled_dot_product_attention(q, q, q)",
        "nn.attention.SDPBackend.MATH,",
    ),
    "local-class": Example(
        "class Limits:\n    high = 1\n\nreturn x.clamp(max=Limits.high)",
        "\nclass Limits:\n    high = 1\n\n\nclass Model",
    ),
}
