"""A new tensor that asks for a gradient, which nothing can read, does without."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import layer_kind, operation, user_of
from dynlint.rewrite.proof.idle import Past
from dynlint.rewrite.proof.kinds import is_tensor
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.risks import is_pure

_READERS = ops.words("grad backward grad_fn register_hook retain_grad requires_grad")


def build(site: Site) -> Fix:
    made = site.node
    if not isinstance(made, ast.Call):
        refuse()
    code = _without_gradient(site, made)
    require(not any(getattr(node, "attr", "") in _READERS for node in site.scope.parents))
    _check_unseen(site, made, _is_frozen(made))
    return site.fix("nothing reads its gradient, so drop it", site.replace(made, code))


def _without_gradient(site: Site, made: ast.Call) -> Code:
    name, given, keywords = operation(site, made)
    others = [each for each in made.keywords if each.arg != "requires_grad"]
    require(all(is_pure(site, each.value) for each in made.keywords if each not in others))
    if site.callee(made).endswith((".Parameter", ".Variable")):
        require(len(made.args) == 1 and not others and is_tensor(site, made.args[0]))
        is_plain = operation(site, made.args[0]).name in ops.FACTORIES and site.callee(made.args[0])
        code = site.code(made.args[0])
        return code if is_plain else code.dot("detach()")
    if name == "requires_grad_":
        # On any other tensor it would also change what its other names see.
        require(len(given) == 1 and operation(site, given[0]).name in ops.FACTORIES)
        return site.code(given[0])
    require(name in ops.FACTORIES | ops.UNREPEATABLE_FACTORIES | ops.LIKE)
    require(len(others) < len(keywords) and "#" not in site.code(made).text)
    options = [Code(f"{each.arg}={site.code(each.value).text}") for each in others]
    return call(site.code(made.func).text, *map(site.code, made.args), *options)


def _is_frozen(made: ast.Call) -> bool:
    flags = [each.value for each in made.keywords if each.arg == "requires_grad"]
    return [getattr(each, "value", None) for each in flags] == [False]


def _check_unseen(site: Site, node: ast.AST, is_frozen: bool) -> None:
    """It must only be detached, or be combined with something that has a gradient of its own."""
    if (reads := reads_after(site, node)) is not None:
        for read in reads:
            require(isinstance(read.ctx, ast.Load))
            _check_unseen(site, read, is_frozen)
        return
    user = user_of(site, node)
    if operation(site, user).name == "detach" or getattr(user, "attr", "") == "data":
        return
    if operation(site, user).name in ops.VIEWS | ops.CASTS | {"cuda", "repeat"}:
        _check_unseen(site, user, is_frozen)
        return
    require(isinstance(user, ast.BinOp))
    if is_frozen:
        site.changes("it is now a plain tensor")
        return
    others = Past(
        site,
        [
            each
            for each in ast.iter_child_nodes(user)
            if each is not node and isinstance(each, ast.expr)
        ],
    )
    has_layer = any(layer_kind(site, step) == "dense" for step, _ in others.steps)
    require(has_layer or any(is_tensor(site, each) for each in others.inputs.values()))
    site.changes("a result needs no gradient now, unless its other inputs do")
