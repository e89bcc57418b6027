"""Finds the library model that answers for a value.

The evaluator asks `Libraries` about everything whose source it doesn't read. A call goes first to
the rules that listen for its name, then to the models, and last to `externals.result`.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Sequence
from functools import cache

from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    NONE,
    TRUE,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Method,
    Origin,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    constant,
    name_of,
    tensor_in,
    traits_of,
    unwrapped,
)
from dynlint.infer.eval.objects import instances
from dynlint.infer.eval.scopes import names as scope_names
from dynlint.infer.eval.state import pinning, raising, support
from dynlint.infer.eval.state.frame import Frame, Operator
from dynlint.infer.models import attributes, call_checks, externals, numpy, operations
from dynlint.infer.models.config import argparse, click, hydra, omegaconf, pydantic, signatures
from dynlint.infer.models.frameworks import (
    accelerate,
    data_loading,
    geometric,
    kernels,
    lightning,
    listed,
    tensordict,
    timm,
    torchvision,
    transformers,
)
from dynlint.infer.models.handlers import Family, Handler, LibraryModel, call_replacement, note
from dynlint.infer.models.python import (
    collections,
    construction,
    functions,
    methods,
    namespaces,
    numbers,
    objects,
    records,
    sizes,
    special_methods,
    text,
    types,
)
from dynlint.infer.models.system import environment, files, patches, paths
from dynlint.infer.models.torch import (
    arithmetic,
    autograd,
    captured,
    indexing,
    precision,
    pytrees,
    tensors,
    usage,
    versions,
)
from dynlint.infer.models.torch import functions as torch_functions
from dynlint.infer.models.torch.compiled import backward, compiling, misuse, settings, wrappers
from dynlint.infer.models.torch.gradients import tracking
from dynlint.infer.models.torch.nn import additions, attention, layers, modules, submodules
from dynlint.infer.models.torch.restrictions import (
    arguments,
    forms,
    refused_modules,
    subgraphs,
    surroundings,
    unusual,
    views,
)
from dynlint.infer.models.torch.shapes import following, seeding, uses
from dynlint.infer.models.torch.training import distributed, optimizers
from dynlint.torchdb.tables import kinds, names

MODELS = [
    each.MODEL
    for each in (
        *(special_methods, sizes, seeding, backward, misuse, optimizers, distributed),
        *(collections, functions, namespaces, numbers, objects, patches, records, text, types),
        *(settings, versions, pytrees, wrappers, compiling, subgraphs, surroundings, unusual),
        *(additions, torch_functions, attention, layers, modules),
        *(argparse, click, hydra, omegaconf, pydantic, signatures, files, paths),
        *(accelerate, data_loading, geometric, kernels, lightning, listed),
        *(tensordict, timm, torchvision, transformers),
        *(numpy, environment),
    )
]
_EXACT_NUMBERS = {"fractions.Fraction()", "decimal.Decimal()"}


class Libraries:
    narrow = staticmethod(types.narrow)
    evidence = staticmethod(usage.evidence)
    check_leaving = staticmethod(operations.check_leaving)
    begin_trace = staticmethod(surroundings.begin_trace)

    def __init__(self, models: Sequence[LibraryModel], is_concrete: bool) -> None:
        self._unread = frozenset().union(*(model.unread for model in models))
        self._traced = frozenset().union(*(model.traced for model in models))
        self._traced_prefixes = tuple(name[:-1] for name in self._traced if name.endswith("*"))
        self._models = [model for model in models if is_concrete or not model.concrete_only]
        self._inherited = [each for model in self._models for each in model.inherited]
        self._last_words = {n.rpartition(".")[2] for model in self._models for n in model.calls}
        self._classes = {n.rpartition("().")[0] for model in self._models for n in model.calls}
        self._values = {
            name: maker for model in self._models for name, maker in model.values.items()
        }
        self._answerers = cache(self._find_answerers)

    def _find_answerers(self, name: str) -> tuple[list[Handler], list[Family]]:
        handlers = [each for model in self._models for each in model.calls.get(name, ())]
        families = [each for model in self._models for fits, each in model.families if fits(name)]
        return handlers, families

    def member(self, frame: Frame, owner: External, name: str) -> Value:
        maker = self._values.get(f"{owner.name}.{name}")
        return (
            maker(frame, frame.module.source.tree)
            if maker
            else externals.member(frame, owner, name)
        )

    def is_unread(self, package: str) -> bool:
        return package in self._unread

    def listens_for(self, frame: Frame, name: str) -> bool:
        return bool(self._answerers(name)[0]) or frame.state.is_watched(name)

    def method(self, frame: Frame, instance: Instance, name: str) -> Value | None:
        for cls in instance.modelled:
            if self._answerers(f"{cls}().{name}")[0]:
                return Partial(External(f"{cls}().{name}"), Arguments([instance]))
        return None

    def compiled_methods(self, frame: Frame, module: Value) -> list[Value]:
        handlers = [each for model in self._models for each in model.compiled_methods]
        return [method for handler in handlers for method in handler(frame, module)]

    def apply(self, frame: Frame, operation: str, value: Value, node: ast.AST) -> Value | None:
        if operation == "change" and type(value) is Tensor:
            subgraphs.note_change(frame, value)
        elif operation == "exit":
            surroundings.leave(frame, value)
        elif operation == "enter" and not frame.is_traced:
            surroundings.enter(frame, value)
        else:
            return operations.apply(frame, operation, value, node)
        return None

    def construct(self, frame: Frame, cls: Class, given: Arguments, node: ast.AST) -> Value | None:
        construct = unusual.construct if unusual.is_subclass(cls) else construction.construct
        return construct(frame, cls, given, node)

    def intercept(
        self, frame: Frame, names: list[str], given: Arguments, node: ast.AST
    ) -> Value | None:
        for name in names:
            receiver = given.first if "()." in name else None
            note(frame, name, given.without_first() if receiver else given, node, receiver)
        for name in names:
            for handler in self._answerers(name)[0]:
                if result := handler(frame, given, node):
                    return result
        return None

    def call(self, frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
        name = callee.name
        if frame.is_traced:
            if (
                frame.tracer == "dynamo"
                and frame.state.is_watched(name)
                and (substitute := wrappers.substitute_for(frame, name))
            ):
                return frame.call(substitute, given, node)
            # A wrapper of `print` only filters by rank, so its caller is the line to edit.
            is_followed = name.startswith("builtins.") and name != "builtins.print"
            if is_followed and (own := call_replacement(frame, name, given, node)):
                return own
            call_checks.note_call(frame, callee, given, node)
        if frame.is_concrete:  # nothing that this notes makes a finding
            self._check_call(frame, name, given, node)
        handlers, families = self._answerers(name)
        for handler in handlers:
            if result := handler(frame, given, node):
                if type(result) is Seq and not result.maker and name in names("sequence-makers"):
                    result.maker = support.kind_made_in(frame, name)
                return result
        for family in families:
            if answer := family(frame, callee, given, node):
                is_followed = isinstance(answer, (Tensor, Seq))
                if is_followed:
                    answer = following.of_call(frame, name, given, answer, node)
                    answer = unusual.passed_through(frame, name, given, answer)
                if "out" in given.keywords and name.startswith("torch."):
                    arguments.check_size_of_out(frame, given.keywords["out"], answer, node)
                return answer
        if name in frame.state.options.hints.compile_guards:
            return wrappers.guard(frame, callee, given, node)
        method, first = name.rpartition(".")[2], given.first
        if (
            (type(first) is Instance and (method == "forward" or method.startswith("__")))
            or (type(first) is Tensor and name.startswith("torch.Tensor."))
            or (type(first) is Class and name == "builtins.type.__call__")
        ):
            return self.call_method(frame, first, method, given.without_first(), node)
        if method == "__new__" and type(first) is Class:
            construction.check_new(frame, first, node)
            return self.instantiate(frame, first, frame.origin(node))
        return externals.result(frame, callee, given, node)

    def _check_call(self, frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
        if not name.startswith("builtins."):
            precision.note(frame, name.rpartition(".")[2], given)
        if not frame.is_traced:
            settings.note_call(frame, name, given)
            return
        call_checks.note_arguments(frame, name, given, node)
        if name.startswith(("torch.", "einops.")):
            raising.note_library_call(frame, given)
            arguments.check_call(frame, name, given, node)
            surroundings.note_operator(frame, node)
        elif not name.startswith("numpy."):
            operations.check_builtin(frame, name, given, node)
        if name.startswith("numpy.") or name == "torch.from_numpy":
            surroundings.check_numpy(frame, node)
        if name not in self._traced and not name.startswith(self._traced_prefixes):
            externals.check(frame, name, node)
        forms.check_call(frame, name, given, node)
        uses.by_python(frame, name, given, node)
        if name.startswith(("numpy.", "builtins.")):
            captured.check_python(frame, name, given, node)

    def call_method(
        self, frame: Frame, receiver: Value, name: str, given: Arguments, node: ast.AST
    ) -> Value:
        result: Value | None = None
        if frame.is_concrete:
            call_checks.check_method(frame, receiver, name, given, node)
        if type(receiver) is Tensor and (
            own := unusual.call_method(frame, receiver, name, given, node)
        ):
            return own
        if type(receiver) is Tensor:
            is_array = receiver.traits & Trait.NUMPY and name not in numpy.AS_FOR_TENSORS
            result = (numpy if is_array else tensors).call_method(
                frame, receiver, name, given, node
            )
            if isinstance(result, (Tensor, Seq)) and name != "size":
                whole = given.after(receiver)
                result = following.of_call(frame, f"Tensor.{name}", whole, result, node)
            if name in views.MAY_RETURN_SELF and frame.is_traced:
                views.note_result(frame, receiver, result)
            if receiver.kind or name == "to_mkldnn":
                result = unusual.passed_on(frame, receiver, name, result)
        elif type(receiver) is Instance:
            result = self._call_inherited(frame, receiver, name, given, node)
        elif type(receiver) is Seq:
            result = methods.call_sequence_method(frame, receiver, name, given, node)
        elif type(receiver) is Dict:
            result = methods.call_dict_method(frame, receiver, name, given, node)
        elif type(receiver) is Class:
            result = self._call_on_class(frame, receiver, name, given, node)
        elif type(receiver) is Compiler:
            result = compiling.call_method(frame, receiver, name, given, node)
        elif type(receiver) is Wrapped and receiver.role == "dispatch":
            picked = functions.dispatch(frame, receiver.inner, given, node)
            result = frame.call(join_all(picked), given, node)
        elif type(receiver) is surroundings.Transformed:
            result = surroundings.call_transformed(frame, receiver, given, node)
        elif isinstance(receiver, Wrapped) and receiver.role in ("region", "in-graph"):
            call = subgraphs.call_region if receiver.role == "region" else subgraphs.call_in_graph
            result = call(frame, receiver, given, node)
        elif isinstance(receiver, Wrapped):
            result = wrappers.call_wrapped(frame, receiver, given, node)
        elif type(receiver) is Unknown and receiver.kind:
            result = operations.apply(frame, f".{name}()", receiver, node)
        elif type(receiver) is Unknown and name == "compile":
            result = compiling.compile_unknown(frame, receiver, given, node)
        elif type(receiver) is External:  # its truth
            is_thing = receiver.name.rpartition(".")[2].strip("_()") not in (
                "cuda",
                "hip",
                "enabled",
            )
            is_known = (
                receiver.name.startswith(("torch.", "builtins."))
                and ".backends." not in receiver.name
            )
            result = TRUE if is_thing and is_known else frame.unknown(Why.PLAIN, node)
        elif type(receiver) is Partial:
            result = namespaces.call_method(frame, receiver, name, given, node)
        else:
            result = text.call_method(frame, receiver, name, given, node)
        if result is None:
            owner = (
                receiver
                if type(receiver) is Class
                else receiver.cls
                if type(receiver) is Instance
                else None
            )
            cause = objects.from_unseen_base(frame, owner, name, node) if owner else None
            result = cause or frame.unknown(Why.ATTRIBUTE, node, name)
            frame.leave_gap(node, "call", result)
        return result

    def _call_inherited(
        self, frame: Frame, instance: Instance, name: str, given: Arguments, node: ast.AST
    ) -> Value | None:
        if method := instance.modelled and self.method(frame, instance, name):
            return frame.call(method, given, node)
        if instance.external == settings.PATCH:
            return settings.call_patch(frame, instance, name, given)
        if name in ("state_dict", "load_state_dict") and (
            found := misuse.note_state_dict(frame, instance, name, given, node)
        ):
            return found
        if instance.external == patches.PATCH:
            return patches.call_method(frame, instance, name, given, node)
        if instance.is_module and (
            found := modules.call_method(frame, instance, name, given, node)
        ):
            return found
        if name in ("__enter__", "__exit__"):
            surroundings.call_mode(frame, instance, name, node)
        found = objects.call_inherited(frame, instance, name, given, node)
        return found or operations.call_inherited(frame, instance, name, node)

    def _call_on_class(
        self, frame: Frame, cls: Class, name: str, given: Arguments, node: ast.AST
    ) -> Value | None:
        if name == "apply" and autograd.is_function(cls):
            return autograd.apply(frame, cls, given, node)
        if name == "__call__":  # from its metaclass's
            return instances.construct_anew(frame, cls, given, node)
        if name == "__torch_function__":
            return Tensor(frame.origin(node), "float")
        if name == "__new__" and type(given.first) is Class:
            construction.check_new(frame, given.first, node)
            return self.instantiate(frame, given.first, frame.origin(node))
        if type(given.first) is Instance:
            return self.call_method(frame, given.first, name, given.without_first(), node)
        if name == "mro":
            return functions.class_attribute(frame, cls, "__mro__", node)
        return NONE if name == "__init_subclass__" else None

    def attribute(self, frame: Frame, owner: Value, name: str, node: ast.AST) -> Value | None:
        if type(owner) is Tensor:
            if name == "__class__":
                return types.type_of(frame, Arguments([owner]), node)
            if owner.kind or owner.traits & (Trait.SPARSE | Trait.NUMPY):
                return attributes.of_unusual(frame, owner, name, node)
            return tensors.attribute(frame, owner, name, node)
        if type(owner) is Compiler and owner.target:
            return misuse.attribute(frame, owner, name, node)
        if type(owner) is Unknown and owner.kind:
            return operations.attribute(frame, owner, name, node)
        if type(owner) is External:
            recorded = externals.recorded_attribute(frame, owner, name, node)
            return recorded or self.member(frame, owner, name)
        if type(owner) is Instance:
            return self._of_instance(frame, owner, name, node)
        if type(owner) is Unknown or (type(owner) is Scalar and owner.type != "str"):
            return attributes.of_unknown(frame, owner, name, node)
        if type(owner) is Class:
            return self._from_a_model(frame, owner, name, node) or functions.class_attribute(
                frame, owner, name, node
            )
        if type(owner) is Seq and name in owner.fields():
            return owner.items[owner.fields().index(name)]
        if type(owner) is Partial and name_of(owner.function).endswith("__dict__"):
            return Method(owner, name)
        if isinstance(owner, (Function, Wrapped, Partial, Method)):
            return functions.attribute(frame, owner, name, node)
        return attributes.of_plain_value(frame, owner, name, node)

    def _from_a_model(
        self, frame: Frame, owner: Instance | Class, name: str, node: ast.AST
    ) -> Value | None:
        return next(
            filter(None, (each(frame, owner, name, node) for each in self._inherited)), None
        )

    def _of_instance(
        self, frame: Frame, instance: Instance, name: str, node: ast.AST
    ) -> Value | None:
        if method := instance.modelled and self.method(frame, instance, name):
            return method
        if instance.is_module and (found := modules.attribute(frame, instance, name, node)):
            return found
        if found := self._from_a_model(frame, instance, name, node):
            return found
        if name == "apply" and instance.cls and autograd.is_function(instance.cls):
            return Method(instance.cls, name)
        if instance.external == patches.PATCH:
            return Method(instance, name)
        if instance.external == autograd.CONTEXT:
            return autograd.context_attribute(frame, instance, name, node)
        return objects.inherited(frame, instance, name, node)

    def store(self, frame: Frame, owner: Value, name: str, value: Value, node: ast.AST) -> bool:
        if type(owner) is Instance:
            return owner.is_module and modules.store(frame, owner, name, value)
        if type(owner) is External and owner.name in settings.CONFIGS:
            settings.set_flag(frame, name, value)
        elif type(owner) is External:
            externals.store(frame, owner, name, value, node)
        elif type(owner) is Tensor and name == "requires_grad" and tracking.is_on(frame):
            tracking.set_requires_grad(frame, owner, value)
        functions.store(frame, owner, name, value, node)
        return True

    def operate(
        self, frame: Frame, node: ast.AST, op: Operator, left: Value, right: Value | None
    ) -> Value | None:
        if Instance in (type(left), type(right)) and not isinstance(op, ast.cmpop):
            return None
        if tensor_in(left) or tensor_in(right):
            raising.note_library_call(frame, Arguments([left]))
            made = arithmetic.operate(frame, node, op, left, right)
            made = following.of_operator(frame, op, left, right, made, node)
            for operand in (left, right):
                if type(operand) is Tensor and operand.kind:
                    unusual.check_use(frame, operand, node)
                    made = unusual.passed_on(frame, operand, "", made)
            surroundings.note_operator(frame, node)
            return made
        if right and {name_of(left), name_of(right)} & _EXACT_NUMBERS:
            pinning.pin(frame, node, "fraction", Seq("tuple", [left, right]))
        return (
            externals.compare(frame, op, left, right)
            if right and isinstance(op, ast.cmpop)
            else None
        )

    def item(self, frame: Frame, node: ast.AST, base: Value, index: Value) -> Value:
        if frame.tracer in WITH_DYNAMO:
            forms.check_index(frame, base, index, node)
        if type(base) is Tensor:
            made = following.of_index(
                frame, base, index, indexing.item(frame, node, base, index), node
            )
            if base.kind:
                unusual.check_use(frame, base, node)
                made = unusual.passed_on(frame, base, "", made)
            is_array = base.traits & Trait.NUMPY and not frame.is_traced
            return numpy.item(base, index, made) if is_array else made
        if type(base) is Compiler:
            misuse.note_item(frame, base, node)
        if type(base) is Unknown:
            return indexing.item_of_unknown(frame, node, base, index)
        if type(base) is External and base.name.endswith(".__dict__") and type(index) is Const:
            return externals.member(frame, External(base.name.rpartition(".")[0]), str(index.value))
        if type(base) is Partial:
            return frame.call(frame.attribute(base, "__getitem__", node), Arguments([index]), node)
        if type(base) is External and base.name == "sys.modules" and type(constant(index)) is str:
            return environment.locate(frame, constant(index), node)
        is_plain = isinstance(base, (Scalar, Const)) or name_of(base).startswith("sys.")
        return Unknown(Why.PLAIN) if is_plain and not traits_of(base) else UNMODELLED

    def set_item(
        self, frame: Frame, node: ast.AST, base: Tensor, index: Value, value: Value
    ) -> None:
        following.of_assignment(frame, base, index, value, node)

    def iterate(self, frame: Frame, value: Tensor | Instance, node: ast.AST) -> Seq | None:
        if isinstance(value, Tensor):
            if value.kind == numpy.OF_OBJECTS and not frame.is_traced:
                return frame.sequence("list", (), Unknown(Why.PLAIN))
            unusual.check_use(frame, value, node)
            return indexing.rows(frame, value, node)
        return submodules.as_sequence(frame, value) if submodules.is_container(value) else None

    def check_read(self, frame: Frame, module: Instance, found: Value, node: ast.AST) -> None:
        refused_modules.check_read(frame, module, found, node)

    def learn(self, frame: Frame, node: ast.Attribute, owner: Unknown) -> Value:
        known: Value
        if node.attr in kinds("hooks"):
            known = modules.unseen_module(frame.origin(node.value))
        elif usage.shows_a_tensor(owner, node.attr):
            dtype = "bool" if owner.role == "comparison" else ""
            traits = Trait.GUESSED | (Trait.INPUT if owner.role == "input" else 0)
            known = Tensor(frame.origin(node, "it is used as one"), dtype, traits=traits)
        else:
            return owner
        if type(node.value) is ast.Name and node.value.id in frame.variables:
            frame.set(node.value.id, known)
        frame.seen[node.value] = known
        return known

    def adjust(
        self, frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef, defined: Value
    ) -> Value:
        if frame.function:
            return _hinted(frame, node, defined)
        for name in self._names_of(frame, node.name):
            is_bound_otherwise = type(defined) is Wrapped and defined.role in ("static", "class")
            scope_names.note_public_name(
                frame, unwrapped(defined) if is_bound_otherwise else defined, name
            )
        if not frame.owner and node.name in wrappers.marked_in_graph(frame.module):
            defined = Wrapped("in-graph", defined)
        if not frame.owner and (stand_in := wrappers.own_substitutes(frame.module).get(node.name)):
            defined = wrappers.Substituted(defined, Function(stand_in, frame.module, None, None))
        return _hinted(frame, node, defined)

    def _names_of(self, frame: Frame, function: str) -> list[str]:
        """What a definition is called, apart from the names by which it is imported."""
        owner = frame.owner
        imported = frame.state.imports.class_names.get(owner, ()) if owner else ()
        found = [f"{each}().{function}" for each in imported]
        if function in self._last_words:
            package = frame.state.resolver.module_name(frame.module.path).partition(".")[0]
            name = f"{package}.{owner.name}.{function}" if owner else f"{package}.{function}"
            is_modelled = (
                package not in self._unread
                and package not in names("always-installed")
                and package not in sys.stdlib_module_names
            )
            found += [name] if is_modelled and self._answerers(name)[0] else []
        return found

    def instantiate(self, frame: Frame, cls: Class, origin: Origin | None) -> Value:
        if unusual.is_subclass(cls):
            return Tensor(origin, kind=cls)
        instance = Instance(cls, modules.torch_base(cls), origin, modules.is_module(frame, cls))
        instance.modelled = tuple(each for each in cls.externals if each in self._classes)
        frame.state.heap.cyclic.append(instance)
        frame.state.budget.models += instance.is_module
        if not instance.is_module:
            if not names("dict-bases").isdisjoint(cls.externals):
                instance.contents = frame.mapping({})
            elif not names("list-bases").isdisjoint(cls.externals):
                instance.contents = frame.sequence("list", ())
        return instance


def _hinted(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef, value: Value) -> Value:
    hints = frame.state.options.hints
    if hints.opaque or hints.compile_guards or hints.returns_tensor:
        local = f"{frame.owner.name}.{node.name}" if frame.owner else node.name
        name = frame.state.qualified_name(frame.module, local)
        if name in hints.compile_guards:
            return External("torch.compiler.is_compiling")
        if name in hints.opaque:
            return Wrapped("opaque", value)
        if name in hints.returns_tensor:
            return Wrapped("returns-tensor", value)
    return value
