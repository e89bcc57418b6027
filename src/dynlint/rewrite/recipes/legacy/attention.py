"""`torch.backends.cuda.sdp_kernel` becomes `sdpa_kernel`, to which it passes its flags."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.syntax import literal

_BACKENDS = {
    "enable_flash": "FLASH_ATTENTION",
    "enable_math": "MATH",
    "enable_mem_efficient": "EFFICIENT_ATTENTION",
    "enable_cudnn": "CUDNN_ATTENTION",
}


def build(context: Context) -> Fix:
    node = context.node
    require(context.callee(node) == "torch.backends.cuda.sdp_kernel")
    assert isinstance(node, ast.Call)
    flags = {each.arg: literal(each.value) for each in node.keywords}
    require(not node.args and flags.keys() <= _BACKENDS.keys())
    require(all(isinstance(flag, bool) for flag in flags.values()))
    context.needs((2, 3))
    context.changes("the warning that it is deprecated is gone")
    package = context.spell("torch.nn.attention")
    kept = [f"{package}.SDPBackend.{name}" for k, name in _BACKENDS.items() if flags.get(k, True)]
    code = Code(f"{package}.sdpa_kernel([{', '.join(kept)}])")
    return context.fix("use `sdpa_kernel`", context.replace(node, code))
