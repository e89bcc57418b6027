"""Adds to the constructor of the class whose method is being rewritten."""

from __future__ import annotations

import ast
from typing import cast

from dynlint.core.fixes import Edit
from dynlint.rewrite.kit import facts, statements
from dynlint.rewrite.kit.body import Body, definitions_at
from dynlint.rewrite.kit.changes import changes_of, is_spelt
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site, unused
from dynlint.rewrite.kit.statements import Line
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import assigned_targets, last_word, scope_statements
from dynlint.source.syntax.nodes import walk


class Constructor(Body):
    """The `__init__` of a site's own class. Refuses one that may return early."""

    def __init__(self, site: Site) -> None:
        node = constructor_of(site) or refuse()
        super().__init__(site.module, node)
        require(not any(isinstance(each, ast.Return) for each, _ in scope_statements(node.body)))
        self.site = site
        self.steps = node.body
        self.owner = facts.owner_of(site.event) or refuse()
        self.lineage = facts.lineage(self.owner)

    def setters(self, name: str) -> list[ast.stmt]:
        """Its outermost statements that assign or register `self.name`."""
        return [step for step in self.steps if _sets(step, name)]

    def is_overridden(self, name: str) -> bool:
        """Whether a subclass in the file, or that of the object seen here, sets it too."""
        site, own = self.site, self.lineage[0][1]
        if heirs := _heirs(site.module, own.name):
            for statement in changes_of(site.module, name).assignments:
                if heirs.intersection(definitions_at(site.module, statement.lineno)):
                    return True
        seen = (
            facts.class_of(site.value(read)) for read in site.scope.reads.get(site.self_name, [])
        )
        cls = next(filter(None, seen), None)
        classes = [node for _, node in facts.lineage(cls)] if cls else []
        below = classes[: classes.index(own)] if own in classes else []
        return any(_sets(node, name) for node in below)

    def new_attribute(self, stem: str) -> str:
        # A class and its subclass may each get a rewrite in one pass, so their names must differ.
        is_heir = len(self.lineage) > 1 or facts.has_unseen_ancestor(self.owner)
        prefix = f"{self.owner.name.lower()}_" if is_heir else ""
        modules = dict.fromkeys(module for module, _ in self.lineage)
        return unused(
            f"_fixed_{prefix}{stem}", lambda name: any(is_spelt(m, name) for m in modules)
        )

    def add(self, after: ast.stmt, line: Line) -> Edit:
        """Refuses if the model may already have run by then."""
        module, own = self.lineage[0]
        entries = {"forward", "__call__", getattr(self.site.function, "name", "")}
        run: list[ast.AST] = [*self.steps[: self.scope.index_of(after) + 1]]
        for part in run:
            for node in walk(part):
                require(not self.is_self(getattr(node, "func", part)))
                if isinstance(node, ast.Attribute) and self.is_self(node.value):
                    require(node.attr not in entries)
                    methods = [each.statement for each in module.class_bindings(own).of(node.attr)]
                    run += [each for each in methods if each not in run]
        self.site.changes("a model that was pickled whole must be built again")
        return statements.after(self, after, [line])


def constructor_of(site: Site) -> ast.FunctionDef | None:
    """None unless it calls the object by the same name as the site's method does."""
    owner = site.enclosing[-1] if site.enclosing else None
    if not (isinstance(owner, ast.ClassDef) and site.self_name and facts.owner_of(site.event)):
        return None
    match site.module.class_bindings(owner).of("__init__"):
        case [(ast.FunctionDef() as node, False)] if node is not site.function:
            return node if Body(site.module, node).self_name == site.self_name else None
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


def _heirs(module: Module, name: str) -> set[ast.AST]:
    key = ("subclasses", module.source.tree)
    if key not in module.facts:
        direct: dict[str, list[ast.ClassDef]] = {}
        for statement, _ in scope_statements(module.source.tree.body):
            for base in statement.bases if isinstance(statement, ast.ClassDef) else ():
                if not isinstance(base, ast.Attribute):  # That is another file's class.
                    direct.setdefault(last_word(base), []).append(cast(ast.ClassDef, statement))
        module.facts[key] = direct
    direct = cast("dict[str, list[ast.ClassDef]]", module.facts[key])
    found = list(direct.get(name, []))
    for heir in found:
        found += [each for each in direct.get(heir.name, []) if each not in found]
    return set(found)
