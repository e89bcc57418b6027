"""An `assert` that Python would branch on gets one tensor for its test, which Dynamo keeps.

Dynamo turns `assert tensor` and `assert tensor, "literal"` into an operation. Export does not.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.syntax import literal
from dynlint.rewrite.recipes.branches.checks import COMPILED_FAILURE, check_of
from dynlint.rewrite.recipes.branches.predicates import predicate, split


def build(context: Context) -> Fix:
    require(isinstance(context.statement, ast.Assert) and not facts.is_exported(context.event))
    test, _, message = check_of(context)
    require(message is None or isinstance(literal(message), str))
    plain, terms = split(context, test, holds=False)
    require(not plain)
    passes = predicate(context, terms).opposite.true
    require(passes.text != context.code(test).text)
    context.changes(COMPILED_FAILURE)
    return context.fix("assert one tensor", context.replace(test, passes))
