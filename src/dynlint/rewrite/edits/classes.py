"""Adds to the constructor of the class whose method is being rewritten."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Edit
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context, unused
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body, definitions_at
from dynlint.rewrite.kit.changes import changes_of, is_spelt, mentions, own_nodes, subclasses_of
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import start_of
from dynlint.rewrite.kit.syntax import arguments_of, attribute_of, function_of, name_of, owner_of
from dynlint.semantic.syntax import assigned_targets, scope_statements
from dynlint.source.syntax.nodes import walk

_OTHER_WAYS_TO_BUILD = (
    "__new__",
    "__getstate__",
    "__setstate__",
    "__reduce__",
    "__deepcopy__",
    "__slots__",
)


class Constructor(Body):
    """The `__init__` of the rewritten method's class. Refuses one that may return early."""

    def __init__(self, context: Context) -> None:
        node = constructor_of(context) or refuse()
        super().__init__(context.module, node)
        require(not any(isinstance(each, ast.Return) for each, _ in scope_statements(node.body)))
        self.context = context
        self.steps = node.body
        self.owner = facts.defining_class(context.event) or refuse()
        self.lineage = facts.lineage(self.owner)

    def setters(self, name: str) -> list[ast.stmt]:
        """The constructor's outermost statements that assign or register `self.name`."""
        return [step for step in self.steps if _sets(step, name)]

    def is_overridden(self, name: str) -> bool:
        """Whether a subclass in the file, or that of the object seen here, sets it too."""
        context, own = self.context, self.lineage[0][1]
        if subclasses := set(subclasses_of(context.module, own.name)):
            for statement in changes_of(context.module, name).assignments:
                if subclasses.intersection(definitions_at(context.module, statement.lineno)):
                    return True
        seen = (
            facts.class_of(context.value(read))
            for read in context.scope.reads.get(context.self_name, [])
        )
        cls = next(filter(None, seen), None)
        classes = [node for _, node in facts.lineage(cls)] if cls else []
        below = classes[: classes.index(own)] if own in classes else []
        return any(_sets(node, name) for node in below)

    def new_attribute(self, stem: str) -> str:
        # A class and its subclass may each get a rewrite in one pass, so their names must differ.
        is_subclass = len(self.lineage) > 1 or facts.has_unseen_ancestor(self.owner)
        prefix = f"{self.owner.name.lower()}_" if is_subclass else ""
        modules = dict.fromkeys(module for module, _ in self.lineage)
        return unused(
            f"_cached_{prefix}{stem}", lambda name: any(is_spelt(m, name) for m in modules)
        )

    def add(self, after: ast.stmt, line: Line) -> Edit:
        """Adds a line after a step. Refuses if the model may run without having reached it."""
        module, own = self.lineage[0]
        entries = {"forward", "__call__", self.context.name}
        # A base's constructor may set the same attributes again.
        after = max([after, *filter(_calls_base, self.steps)], key=start_of)
        at = self.scope.index_of(after)
        run: list[ast.AST] = [*self.steps[: at + 1]]
        for part in run:
            for node in walk(part):
                require(not self.is_self(function_of(node) or part))
                if isinstance(node, ast.Attribute) and self.is_self(node.value):
                    require(node.attr not in entries)
                    methods = [each.statement for each in module.class_bindings(own).of(node.attr)]
                    run += [each for each in methods if each not in run]
        require(self._builds_every_object())
        self.context.assume("every subclass runs this `__init__`")
        self.context.changes("a model that was pickled whole must be built again")
        return statements.after(self, after, [line])

    def _builds_every_object(self) -> bool:
        """Whether the file shows no way to the method that goes round this constructor."""
        module, own = self.lineage[0]
        for cls in (own, *subclasses_of(module, own.name)):
            members = module.class_bindings(cls)
            if any(members.of(name) for name in _OTHER_WAYS_TO_BUILD):
                return False
            for method, _ in members.of("__init__") if cls is not own else ():
                steps = method.body if isinstance(method, ast.FunctionDef) else []
                if not any(_calls_base(step, cls) for step in steps):
                    return False
        return not any(  # As in `forward = Model.forward`.
            attribute_of(node) == self.context.name and name_of(owner_of(node)) == own.name
            for statement in mentions(module, own.name)
            for node in own_nodes(statement)
        )


def constructor_of(context: Context) -> ast.FunctionDef | None:
    """The `__init__` of the method's class, if both have one name for `self`."""
    owner = context.enclosing[-1] if context.enclosing else None
    if not (
        isinstance(owner, ast.ClassDef)
        and context.self_name
        and facts.defining_class(context.event)
    ):
        return None
    match context.module.class_bindings(owner).of("__init__"):
        case [(ast.FunctionDef() as node, False)] if node is not context.function:
            return node if Body(context.module, node).self_name == context.self_name else None
    return None


def _sets(root: ast.stmt, name: str) -> bool:
    for node in walk(root):
        match node:
            case ast.Call(func=ast.Attribute(attr="register_buffer"), args=[ast.Constant(key), *_]):
                if key == name:
                    return True
            case ast.stmt():
                targets = assigned_targets(node)
                if any(isinstance(each, ast.Attribute) and each.attr == name for each in targets):
                    return True
    return False


def _calls_base(step: ast.stmt, cls: ast.ClassDef | None = None) -> bool:
    """Whether a step runs a base's `__init__`; given `cls`, that of its direct base."""
    match step:
        case ast.Expr(ast.Call(func=ast.Attribute(value=base, attr="__init__"))):
            if cls is None or name_of(base) in filter(None, map(name_of, cls.bases)):
                return True
            is_super = name_of(function_of(base)) == "super"
            return is_super and [*map(name_of, arguments_of(base))][:1] in ([], [cls.name])
    return False
