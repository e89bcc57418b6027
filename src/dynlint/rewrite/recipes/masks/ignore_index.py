"""A classification loss on `logits[mask]` and `labels[mask]` ignores the other labels instead."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import attribute_of, literal
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.aliasing import writes_to
from dynlint.rewrite.proof.calls import layer_of, operation, user_of
from dynlint.rewrite.proof.kinds import reads_no_input
from dynlint.rewrite.proof.masks import Masked, assume_tensor, covers, masked, with_axes
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.shapes import identity
from dynlint.torchdb import operators as ops

_OPTIONS = library.words("weight ignore_index reduction size_average label_smoothing")


def build(context: Context) -> Fix:
    loss = _loss_after(context, context.node)
    require(len(loss.args) == 2)
    ignored = _ignored_label(context, loss)
    scores, labels = (_source(context, each) for each in loss.args)
    of_labels = masked(context, labels) or refuse()
    dtype = context.dtype(of_labels.base)
    require(
        dtype == "int"
        or (not dtype and (covers(context, of_labels) or _is_flat(context, of_labels)))
    )
    require(of_labels.skipped == 0 and not writes_to(context, of_labels.mask))
    if not dtype:
        context.assume(f"{context.quote(of_labels.base)} holds class indices")
    selection, dense = _scores(context, scores, of_labels)
    require(context.node in (selection, labels))
    assume_tensor(context, of_labels)
    if not covers(context, of_labels):
        context.assume(
            f"{context.quote(of_labels.base)} has the shape of {context.quote(of_labels.mask)}"
        )
    context.changes("the terms are added in another order, which can change the last digits")
    # In a narrower type, as of a uint8 label map, the ignored label would wrap around.
    wide = context.code(of_labels.base)
    made = (
        context.scope.definition(of_labels.base) if isinstance(of_labels.base, ast.Name) else None
    )
    if operation(context, made or of_labels.base).name not in ("long", "argmax", "argmin"):
        wide = wide.dot("long()")
    kept = call(context.spell("torch.where"), context.code(of_labels.mask), wide, ignored)
    kept = kept if _is_flat(context, of_labels) else kept.dot("flatten()")
    edits = [context.replace(selection, dense), context.replace(labels, kept)]
    return context.fix("ignore the labels that the mask leaves out", *sorted(edits))


def _is_flat(context: Context, labels: Masked) -> bool:
    """Beside rows of scores, labels of one dimension are no probabilities."""
    base = labels.base
    if context.rank(base) == 1:
        return True
    made = context.scope.definition(base) if isinstance(base, ast.Name) else base
    name, given, keywords = operation(context, made or base)
    call_made = (name, [ast.unparse(each) for each in given[1:]])
    return not keywords and call_made in (("view", ["-1"]), ("reshape", ["-1"]), ("flatten", []))


def _loss_after(context: Context, node: ast.AST) -> ast.Call:
    for _ in range(4):
        reads = reads_after(context, node)
        user = user_of(context, node) if reads is None else _only_read(context, reads)
        layer = layer_of(context, user)
        name = ops.LOSS_LAYERS.get(layer.name) if layer else operation(context, user).name
        if name in ops.CLASS_LOSSES and isinstance(user, ast.Call):
            return user
        node = user
    refuse()


def _only_read(context: Context, reads: list[ast.Name]) -> ast.Name:
    """The one read, apart from any that only asks for the number of dimensions."""
    others = []
    for read in reads:
        user = user_of(context, read)
        user = user_of(context, user) if attribute_of(user) == "data" else user
        others += [read] * (operation(context, user).name != "dim")
    return others[0] if len(others) == 1 else refuse()


def _source(context: Context, node: ast.expr) -> ast.expr:
    if not isinstance(node, ast.Name):
        return node
    given = context.scope.definition(node) or refuse()
    require(_only_read(context, reads_after(context, given) or []) is node)
    return given


def _ignored_label(context: Context, loss: ast.Call) -> Code:
    layer = layer_of(context, loss)
    require(not layer or not (layer.made.args or loss.keywords))
    options = {each.arg: each.value for each in (layer.made if layer else loss).keywords}
    require(options.keys() <= _OPTIONS)
    require(literal(options.get("reduction", ast.Constant("mean"))) in ("mean", "sum"))
    if layer:
        require(reads_no_input(context, loss.func) and not isinstance(loss.func, ast.Call))
        context.assume(f"{context.quote(loss.func)} is not replaced, and its reduction stays")
        return context.code(loss.func).dot("ignore_index")
    if "ignore_index" not in options:
        return number(-100)
    label = options["ignore_index"]
    require(
        isinstance(label, ast.Constant | ast.UnaryOp | ast.Attribute)
        and reads_no_input(context, label)
    )
    return context.code(label)


def _scores(context: Context, node: ast.expr, labels: Masked) -> tuple[ast.expr, Code]:
    """The selection of scores, and all of them in rows, with zeros in those left out."""
    where, wanted = context.spell("torch.where"), identity(context, labels.mask)
    if use := masked(context, node):
        assume_tensor(context, use)
        require(use.skipped == 0 and identity(context, use.mask) == wanted)
        # Beside one label for each element of the mask, the scores have one more axis.
        rows = call(where, with_axes(context.code(use.mask), 1), context.code(use.base), number(0))
        return node, rows if _is_flat(context, labels) else rows.dot("flatten(0, -2)")
    # As in `scores[mask.view(n, h, w, 1).repeat(1, 1, 1, classes)].view(-1, classes)`.
    name_of_step, given, _ = operation(context, node)
    require(
        name_of_step in ("view", "reshape") and len(given) == 3 and ast.unparse(given[1]) == "-1"
    )
    use = masked(context, given[0]) or refuse()
    repeated = operation(context, use.mask)
    column, *times = repeated.operands if repeated.name == "repeat" else refuse()
    require(
        [ast.unparse(each) for each in times] == ["1"] * (len(times) - 1) + [ast.unparse(given[2])]
    )
    name, parts, _ = operation(context, column)
    last = ast.unparse(parts[-1]) if parts else ""
    require((name, last) in (("view", "1"), ("reshape", "1"), ("unsqueeze", "-1")))
    require(use.skipped == 0 and identity(context, parts[0]) == wanted)
    context.assume(f"{context.quote(use.base)} has the shape of its mask")
    zeroed = call(where, context.code(use.mask), context.code(use.base), number(0))
    return given[0], zeroed.dot("contiguous()") if name_of_step == "view" else zeroed
