"""A classification loss on `logits[mask]` and `labels[mask]` ignores the other labels instead."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.aliasing import writes_to
from dynlint.rewrite.proof.calls import layer_of, operation, user_of
from dynlint.rewrite.proof.kinds import is_settled
from dynlint.rewrite.proof.masks import Masked, aligned, assume_tensor, covers, masked
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.shapes import identity

_LOSSES = ("cross_entropy", "nll_loss")
_OPTIONS = ops.words("weight ignore_index reduction size_average label_smoothing")


def build(site: Site) -> Fix:
    loss = _loss_after(site, site.node)
    require(len(loss.args) == 2)
    ignored = _ignored_label(site, loss)
    scores, labels = (_source(site, each) for each in loss.args)
    of_labels = masked(site, labels) or refuse()
    dtype = getattr(site.tensor(of_labels.base), "dtype", "")
    require(
        dtype == "int" or (not dtype and (covers(site, of_labels) or _is_flat(site, of_labels)))
    )
    require(of_labels.skipped == 0 and not writes_to(site, of_labels.mask))
    if not dtype:
        site.assume(f"{site.quote(of_labels.base)} holds class indices")
    selection, dense = _scores(site, scores, of_labels)
    require(site.node in (selection, labels))
    assume_tensor(site, of_labels)
    if not covers(site, of_labels):
        site.assume(f"{site.quote(of_labels.base)} has the shape of {site.quote(of_labels.mask)}")
    site.changes("the terms are added in another order, which can change the last digits")
    kept = call(
        site.spell("torch.where"), site.code(of_labels.mask), site.code(of_labels.base), ignored
    )
    edits = [site.replace(selection, dense), site.replace(labels, kept.dot("flatten()"))]
    return site.fix("ignore the labels that the mask leaves out", *sorted(edits))


def _is_flat(site: Site, labels: Masked) -> bool:
    """Beside rows of scores, labels of one dimension are no probabilities."""
    base = labels.base
    made = site.scope.definition(base) if isinstance(base, ast.Name) else base
    name, given, keywords = operation(site, made or base)
    call_made = (name, [ast.unparse(each) for each in given[1:]])
    return not keywords and call_made in (("view", ["-1"]), ("reshape", ["-1"]), ("flatten", []))


def _loss_after(site: Site, node: ast.AST) -> ast.Call:
    for _ in range(4):
        reads = reads_after(site, node)
        user = user_of(site, node) if reads is None else _only_read(site, reads)
        layer = layer_of(site, user)
        name = ops.LOSS_LAYERS.get(layer.name) if layer else operation(site, user).name
        if name in _LOSSES and isinstance(user, ast.Call):
            return user
        node = user
    refuse()


def _only_read(site: Site, reads: list[ast.Name]) -> ast.Name:
    """Besides those that only ask for the number of dimensions, which stays."""
    others = []
    for read in reads:
        user = user_of(site, read)
        user = user_of(site, user) if getattr(user, "attr", "") == "data" else user
        others += [read] * (operation(site, user).name != "dim")
    return others[0] if len(others) == 1 else refuse()


def _source(site: Site, node: ast.expr) -> ast.expr:
    if not isinstance(node, ast.Name):
        return node
    given = site.scope.definition(node) or refuse()
    require(_only_read(site, reads_after(site, given) or []) is node)
    return given


def _ignored_label(site: Site, loss: ast.Call) -> Code:
    layer = layer_of(site, loss)
    require(not layer or not (layer.made.args or loss.keywords))
    options = {each.arg: each.value for each in (layer.made if layer else loss).keywords}
    require(options.keys() <= _OPTIONS)
    require(getattr(options.get("reduction", ast.Constant("mean")), "value", "") in ("mean", "sum"))
    if "ignore_index" not in options:
        return number(-100)
    if layer:
        require(is_settled(site, loss.func) and not isinstance(loss.func, ast.Call))
        return site.code(loss.func).dot("ignore_index")
    label = options["ignore_index"]
    require(
        isinstance(label, ast.Constant | ast.UnaryOp | ast.Attribute) and is_settled(site, label)
    )
    return site.code(label)


def _scores(site: Site, node: ast.expr, labels: Masked) -> tuple[ast.expr, Code]:
    """The selection of scores, and all of them in rows, with zeros in those left out."""
    where, wanted = site.spell("torch.where"), identity(site, labels.mask)
    if use := masked(site, node):
        assume_tensor(site, use)
        require(use.skipped == 0 and identity(site, use.mask) == wanted)
        rows = f"flatten(0, {site.code(use.mask).dot('dim()').text} - 1)"
        return node, call(where, aligned(site, use), site.code(use.base), number(0)).dot(rows)
    # As in `scores[mask.view(n, h, w, 1).repeat(1, 1, 1, classes)].view(-1, classes)`.
    name, given, _ = operation(site, node)
    require(name in ("view", "reshape") and len(given) == 3 and ast.unparse(given[1]) == "-1")
    use = masked(site, given[0]) or refuse()
    repeated = operation(site, use.mask)
    column, *times = repeated.operands if repeated.name == "repeat" else refuse()
    require(
        [ast.unparse(each) for each in times] == ["1"] * (len(times) - 1) + [ast.unparse(given[2])]
    )
    name, parts, _ = operation(site, column)
    last = ast.unparse(parts[-1]) if parts else ""
    require((name, last) in (("view", "1"), ("reshape", "1"), ("unsqueeze", "-1")))
    require(use.skipped == 0 and identity(site, parts[0]) == wanted)
    site.assume(f"{site.quote(use.base)} has the shape of its mask")
    return given[0], call(where, site.code(use.mask), site.code(use.base), number(0)).dot(
        "flatten()"
    )
