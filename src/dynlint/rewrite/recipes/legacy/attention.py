"""`torch.backends.cuda.sdp_kernel` becomes `sdpa_kernel`, to which it passes its flags."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.site import Site

_BACKENDS = {
    "enable_flash": "FLASH_ATTENTION",
    "enable_math": "MATH",
    "enable_mem_efficient": "EFFICIENT_ATTENTION",
    "enable_cudnn": "CUDNN_ATTENTION",
}


def build(site: Site) -> Fix:
    node = site.node
    require(site.callee(node) == "torch.backends.cuda.sdp_kernel")
    assert isinstance(node, ast.Call)
    flags = {each.arg: getattr(each.value, "value", None) for each in node.keywords}
    require(not node.args and flags.keys() <= _BACKENDS.keys())
    require(all(isinstance(flag, bool) for flag in flags.values()))
    site.needs((2, 3))
    site.changes("the warning that it is deprecated is gone")
    package = site.spell("torch.nn.attention")
    kept = [f"{package}.SDPBackend.{name}" for k, name in _BACKENDS.items() if flags.get(k, True)]
    code = Code(f"{package}.sdpa_kernel([{', '.join(kept)}])")
    return site.fix("use `sdpa_kernel`", site.replace(node, code))
