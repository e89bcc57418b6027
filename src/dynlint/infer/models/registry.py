"""Finds the model that answers for a value. Each library is one module or folder beside this."""

from __future__ import annotations

import ast
from functools import cache

from dynlint.infer.domain.lattice import as_scalar, join_all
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
    Namespace,
    Origin,
    Partial,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    constant,
    lost_with,
    tensor_in,
)
from dynlint.infer.eval.interpreter import Interpreter
from dynlint.infer.eval.objects import classes, instances, members
from dynlint.infer.eval.state.frame import Frame, Operator
from dynlint.infer.models import externals, numpy
from dynlint.infer.models.frameworks import (
    accelerate,
    geometric,
    hydra,
    lightning,
    listed,
    timm,
    torchvision,
    transformers,
)
from dynlint.infer.models.handlers import Family, Handler, note
from dynlint.infer.models.python import (
    collections,
    environment,
    functions,
    methods,
    namespaces,
    numbers,
    objects,
    records,
    sizes,
    text,
    types,
)
from dynlint.infer.models.torch import (
    arithmetic,
    autograd,
    captured,
    forms,
    indexing,
    precision,
    pytrees,
    tensors,
    usage,
    versions,
)
from dynlint.infer.models.torch import functions as torch_functions
from dynlint.infer.models.torch.compiled import compiling, settings, wrappers
from dynlint.infer.models.torch.nn import additions, layers, modules, submodules
from dynlint.infer.models.torch.shapes import following, seeding
from dynlint.torchdb.tables import kinds, names

MODELS = [
    each.MODEL
    for each in (
        *(sizes, seeding),
        *(collections, functions, namespaces, numbers, objects, records, text, types),
        *(settings, versions, pytrees, wrappers, compiling, additions, torch_functions),
        *(layers, modules),
        *(accelerate, geometric, hydra, lightning, listed, timm, torchvision, transformers),
        *(numpy, environment),
    )
]
_OF_PLAIN_DATA = frozenset([*dir(str), *dir(list), *dir(dict)])
_REPLACED = {key: name for model in MODELS for key, name in model.replaced.items()}
_REPLACED_NAMES = {key.partition(" ")[2].rpartition(".")[2] for key in _REPLACED}


@cache
def _answerers(name: str, exact: bool) -> tuple[tuple[Handler, ...], tuple[Family, ...]]:
    tables = [model.exact_calls for model in MODELS if exact] + [model.calls for model in MODELS]
    families = [family for model in MODELS for matches, family in model.families if matches(name)]
    return tuple(table[name] for table in tables if name in table), tuple(families)


class Libraries:
    member = staticmethod(externals.member)
    narrow = staticmethod(types.narrow)
    evidence = staticmethod(usage.evidence)

    def call(self, frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
        name = callee.name
        if frame.recording:
            if (
                frame.tracer == "dynamo"
                and frame.world.is_watched(name)
                and (substitute := wrappers.substitute_for(frame, name))
            ):
                return frame.call(substitute, given, node)
            _note_call(frame, callee, given, node)
        elif frame.exact:
            settings.note_call(frame, name, given)
        if frame.exact and not name.startswith("builtins."):
            precision.note(frame, name.rpartition(".")[2], given)
        handlers, families = _answerers(name, frame.exact)
        for handler in handlers:
            if result := handler(frame, given, node):
                return result
        for family in families:
            if answer := family(frame, callee, given, node):
                is_followed = frame.exact and isinstance(answer, (Tensor, Seq))
                return (
                    following.of_call(frame, name, given, answer, node) if is_followed else answer
                )
        if name in frame.world.options.hints.compile_guards:
            return wrappers.guard(frame, callee, given, node)
        method = name.rpartition(".")[2]
        if type(given.first) is Instance and (
            method in ("__init__", "forward") or (frame.exact and method.startswith("__"))
        ):
            return self.call_method(frame, given.first, method, given.without_first(), node)
        if frame.exact and name.startswith("torch.Tensor.") and type(given.first) is Tensor:
            return self.call_method(frame, given.first, method, given.without_first(), node)
        if name == "builtins.type.__call__" and type(given.first) is Class:
            return self.call_method(frame, given.first, method, given.without_first(), node)
        if frame.exact and method == "__new__" and type(given.first) is Class:
            return self.instantiate(frame, given.first, frame.origin(node))
        return externals.result(frame, callee, given, node)

    def call_method(
        self, frame: Frame, receiver: Value, name: str, given: Arguments, node: ast.AST
    ) -> Value:
        result: Value | None = None
        if frame.exact and frame.recording:
            forms.check_method(frame, receiver, name, given, node)
        if frame.exact and (type(receiver) is Tensor or getattr(receiver, "is_module", False)):
            precision.note(frame, name, given)
        if type(receiver) is Tensor:
            is_array = receiver.traits & Trait.NUMPY and name not in numpy.AS_FOR_TENSORS
            result = (numpy if is_array else tensors).call_method(
                frame, receiver, name, given, node
            )
            if frame.exact and isinstance(result, (Tensor, Seq)) and name != "size":
                whole = given.after(receiver)
                result = following.of_call(frame, f"Tensor.{name}", whole, result, node)
        elif type(receiver) is Instance:
            result = self._call_inherited(frame, receiver, name, given, node)
        elif type(receiver) is Seq:
            result = methods.call_sequence_method(frame, receiver, name, given, node)
        elif type(receiver) is Dict:
            result = methods.call_dict_method(frame, receiver, name, given, node)
        elif type(receiver) is Class:
            result = self._call_on_class(frame, receiver, name, given, node)
        elif type(receiver) is Compiler:
            result = compiling.call_compiler(frame, receiver, given, node)
        elif type(receiver) is Wrapped and receiver.role == "dispatch":
            picked = functions.dispatch(frame, receiver.inner, given, node)
            result = frame.call(join_all(picked), given, node)
        elif isinstance(receiver, Wrapped):
            result = wrappers.call_wrapped(frame, receiver, given, node)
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
            result = TRUE if is_thing and is_known else frame.unknown(Why.SETTING, node)
        elif type(receiver) is Partial:
            result = namespaces.call_method(frame, receiver, name, given, node)
        else:
            result = text.call_method(frame, receiver, name, given, node)
        if result is None:
            owner = receiver if type(receiver) is Class else getattr(receiver, "cls", None)
            cause = objects.from_unseen_base(frame, owner, name, node) if owner else None
            result = cause or frame.unknown(Why.ATTRIBUTE, node, name)
            frame.doubt(node, "call", result)
        return result

    def _call_inherited(
        self, frame: Frame, instance: Instance, name: str, given: Arguments, node: ast.AST
    ) -> Value | None:
        if instance.external == settings.PATCH:
            return settings.call_patch(frame, instance, name, given)
        if instance.is_module and (
            found := modules.call_method(frame, instance, name, given, node)
        ):
            return found
        if frame.exact:
            return objects.call_inherited(frame, instance, name, given, node)
        return None if name == "__call__" else UNMODELLED

    def _call_on_class(
        self, frame: Frame, cls: Class, name: str, given: Arguments, node: ast.AST
    ) -> Value | None:
        if name == "apply" and autograd.is_function(cls):
            return autograd.apply(frame, cls, given, node)
        if name == "__call__" and frame.exact:  # from its metaclass's
            return instances.construct_anew(frame, cls, given, node)
        if name == "__new__" and type(given.first) is Class:
            return self.instantiate(frame, given.first, frame.origin(node))
        if type(given.first) is Instance and (frame.exact or name in ("__init__", "forward")):
            return self.call_method(frame, given.first, name, given.without_first(), node)
        if name == "from_pretrained":
            return classes.default_instance(frame, cls)
        if name == "mro":
            return functions.class_attribute(frame, cls, "__mro__", node)
        return NONE if name == "__init_subclass__" else None

    def attribute(self, frame: Frame, owner: Value, name: str, node: ast.AST) -> Value | None:
        if type(owner) is Tensor:
            return tensors.attribute(frame, owner, name, node)
        if type(owner) is External:
            return externals.member(frame, owner, name)
        if type(owner) is Instance:
            return self._inherited(frame, owner, name, node)
        if type(owner) is Unknown or (type(owner) is Scalar and owner.type != "str"):
            return _of_unknown(frame, owner, name, node)
        if type(owner) is Class:
            return (
                functions.class_attribute(frame, owner, name, node)
                if frame.exact
                else Method(owner, name)
            )
        if type(owner) is Seq and name in owner.fields():
            return owner.items[owner.fields().index(name)]
        if type(owner) is Partial and getattr(owner.function, "name", "").endswith("__dict__"):
            return Method(owner, name)
        if isinstance(owner, (Function, Wrapped, Partial, Method)):
            return functions.attribute(frame, owner, name, node)
        if frame.exact:
            return _of_plain_value(frame, owner, name, node)
        return (
            Method(owner, name)
            if isinstance(owner, (Seq, Dict)) or as_scalar(owner)
            else UNMODELLED
        )

    def _inherited(
        self, frame: Frame, instance: Instance, name: str, node: ast.AST
    ) -> Value | None:
        if instance.is_module and (found := modules.attribute(frame, instance, name, node)):
            return found
        if found := lightning.attribute(frame, instance, name, node):
            return found
        if name == "apply" and instance.cls and autograd.is_function(instance.cls):
            return Method(instance.cls, name)
        if instance.external == autograd.CONTEXT:
            return autograd.context_attribute(frame, instance, name, node)
        if frame.exact:
            return objects.inherited(frame, instance, name, node)
        return instance.cls and objects.from_unseen_base(frame, instance.cls, name, node)

    def store(self, frame: Frame, owner: Value, name: str, value: Value) -> bool:
        if type(owner) is Instance:
            return owner.is_module and modules.store(frame, owner, name, value)
        if type(owner) is External and owner.name in settings.CONFIGS:
            settings.set_flag(frame, name, value)
        functions.store(owner, name, value)
        return True

    def operate(
        self, frame: Frame, node: ast.AST, op: Operator, left: Value, right: Value | None
    ) -> Value | None:
        if Instance in (type(left), type(right)) and not isinstance(op, ast.cmpop):
            return None
        if tensor_in(left) or tensor_in(right):
            made = arithmetic.operate(frame, node, op, left, right)
            return (
                following.of_operator(frame, op, left, right, made, node) if frame.exact else made
            )
        return (
            externals.compare(frame, op, left, right)
            if right and isinstance(op, ast.cmpop)
            else None
        )

    def item(self, frame: Frame, node: ast.AST, base: Value, index: Value) -> Value:
        if frame.exact and frame.tracer in WITH_DYNAMO:
            forms.check_index(frame, base, index, node)
        if type(base) is Tensor:
            made = indexing.item(frame, node, base, index)
            return following.of_index(frame, base, index, made, node) if frame.exact else made
        if type(base) is Unknown:
            return indexing.item_of_unknown(frame, node, base, index)
        if type(base) is Namespace and type(constant(index)) is str:  # from `globals()`
            return frame.attribute(base, constant(index), node)
        if type(base) is External and base.name.endswith(".__dict__") and type(index) is Const:
            return externals.member(frame, External(base.name.rpartition(".")[0]), str(index.value))
        if type(base) is Partial:
            return frame.call(frame.attribute(base, "__getitem__", node), Arguments([index]), node)
        if type(base) is External and base.name == "sys.modules" and type(constant(index)) is str:
            return environment.locate(frame, constant(index), node) if frame.exact else UNMODELLED
        is_plain = isinstance(base, (Scalar, Const)) or getattr(base, "name", "").startswith("sys.")
        return Unknown(Why.SETTING) if is_plain and not getattr(base, "traits", 0) else UNMODELLED

    def iterate(self, frame: Frame, value: Value, node: ast.AST) -> Seq:
        if type(value) is Tensor:
            return indexing.rows(frame, value, node)
        if type(value) is Instance:
            return submodules.as_sequence(frame, value)
        return Seq("list", (), Unknown(Why.SETTING) if as_scalar(value) else UNMODELLED)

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
        if frame.exact and node.name in _REPLACED_NAMES and (model := _replacement(frame, node)):
            return model if not frame.owner else Wrapped(getattr(defined, "role", "method"), model)
        if not frame.owner and node.name in wrappers.marked_in_graph(frame.module):
            defined = Wrapped("in-graph", defined)
        if not frame.owner and (stand_in := wrappers.own_substitutes(frame.module).get(node.name)):
            defined = wrappers.Substituted(defined, Function(stand_in, frame.module, None, None))
        return _hinted(frame, node, defined)

    def instantiate(self, frame: Frame, cls: Class, origin: Origin | None) -> Value:
        if "torch.Tensor" in cls.externals or "torch.nn.Parameter" in cls.externals:
            return Tensor(origin)
        instance = Instance(cls, modules.torch_base(cls), origin, modules.is_module(frame, cls))
        frame.world.cyclic.append(instance)
        frame.world.labour.models += instance.is_module
        if frame.exact and not instance.is_module:
            if not names("dict-bases").isdisjoint(cls.externals):
                instance.contents = frame.mapping({})
            elif not names("list-bases").isdisjoint(cls.externals):
                instance.contents = frame.sequence("list", ())
        return instance


def _note_call(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> None:
    name = callee.name
    receiver = External(name.rpartition(".")[0], callee.origin) if "()." in name else None
    note(frame, name, given, node, receiver)
    if name.startswith("torch."):
        for value in given.positional:
            if type(value) is Tensor and value.traits & Trait.SPARSE and receiver is None:
                note(frame, "sparse operand", Arguments([value]), node)
        captured.check(frame, name, given, node)
        if "generator" in given.keywords:
            note(frame, "generator argument", given, node)
        if "out" in given.keywords:
            note(frame, "out argument", given, node)
        if name.startswith("torch.ops."):
            wrappers.note_operator(frame, name, node)
    if frame.exact:
        externals.check(frame, name, node)
        forms.check_call(frame, name, given, node)
        if name.startswith(("numpy.", "builtins.")):
            captured.check_python(frame, name, given, node)


def _of_unknown(frame: Frame, owner: Unknown | Scalar, name: str, node: ast.AST) -> Value | None:
    if name in names("tensor-attributes") or name in names("tensor-results"):
        guess = Tensor(frame.origin(node, "it is used as one"), traits=Trait.GUESSED)
        return tensors.attribute(frame, guess, name, node)
    if name == "device":
        return tensors.DEVICE
    if isinstance(owner, Scalar):
        return Method(owner, name) if frame.exact else UNMODELLED
    if frame.exact and name in ("dtype", "is_cuda", "requires_grad", "training"):
        return Unknown(Why.SETTING, owner.origin, name)
    if frame.exact and name == "compile" and not frame.recording:
        return Method(owner, name)
    is_plain = owner.why == Why.SETTING and name in _OF_PLAIN_DATA
    return Method(owner, name) if is_plain and frame.exact else owner.as_role()


def _of_plain_value(frame: Frame, owner: Value, name: str, node: ast.AST) -> Value | None:
    if name == "__class__":
        return types.type_of(frame, Arguments([owner]), node)
    if type(owner) is Const:
        if owner.member and name in ("name", "value"):
            cls, own = owner.member
            return Const(own) if name == "name" else members.own_member(frame, cls, own)
        if owner.member and (method := members.member(frame, owner.member[0].mro, name)):
            return Partial(method, Arguments([owner]))
        found = versions.attribute(owner, name)
        return found or (Method(owner, name) if hasattr(owner.value, name) else None)
    if type(owner) is Slice and name in ("start", "stop", "step"):
        return owner.bounds[("start", "stop", "step").index(name)]
    if type(owner) is Seq:
        samples = [list, set] if owner.kind in ("list", "set") else [tuple]
        has_it = any(hasattr(each, name) for each in samples) or name in _OF_OTHER_SEQUENCES
        return Method(owner, name) if has_it else None
    if type(owner) is Dict or type(owner) is Scalar:
        return Method(owner, name) if hasattr(dict if type(owner) is Dict else str, name) else None
    return lost_with(owner)


_OF_OTHER_SEQUENCES = ("numel", "appendleft", "popleft", "rotate", "_replace")


def _replacement(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef) -> External | None:
    package = frame.world.resolver.module_name(frame.module.path).partition(".")[0]
    local = f"{frame.owner.name}.{node.name}" if frame.owner else node.name
    name = _REPLACED.get(f"{package} {local}")
    return External(name) if name else None


def _hinted(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef, value: Value) -> Value:
    hints = frame.world.options.hints
    if hints.opaque or hints.compile_guards or hints.returns_tensor:
        local = f"{frame.owner.name}.{node.name}" if frame.owner else node.name
        name = frame.world.qualified_name(frame.module, local)
        if name in hints.compile_guards:
            return External("torch.compiler.is_compiling")
        if name in hints.opaque:
            return Wrapped("opaque", value)
        if name in hints.returns_tensor:
            return Wrapped("returns-tensor", value)
    return value


class Run(Interpreter):
    """A frame that knows Python and the libraries."""

    __slots__ = ()
    library = Libraries()
