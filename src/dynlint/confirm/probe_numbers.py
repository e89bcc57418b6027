"""The part of the probe that sets the seeds, and stores what compiled code gives."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib
import inspect
import itertools
import json
import os
import random
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any

_SEED = 0
_FIRST_CALLS = 4
# How many elements of one tensor are kept, in a model's first calls and in its later ones.
_MOST_RETURNED = (1 << 22, 1 << 12)
_MOST_OTHERS = (1 << 16, 1 << 6)
_DEEPEST = 8


def install(recorder: Any) -> None:
    random.seed(_SEED)
    recorder.after_import("numpy.random", lambda module: module.seed(_SEED))
    recorder.after_import("torch", lambda module: module.manual_seed(_SEED))
    # Inductor seeds each graph apart, so joining two graphs would change every draw.
    recorder.after_import(
        "torch._inductor.config", lambda module: setattr(module, "fallback_random", True)
    )
    recorder.calls = _Calls(recorder)
    recorder.after_import("torch._dynamo.eval_frame", recorder.calls.watch)


class _Calls:
    def __init__(self, recorder: Any) -> None:
        self.recorder = recorder
        self.count = 0
        self.running = threading.local()
        self.lock = threading.Lock()

    def watch(self, frames: Any) -> None:
        original = frames._TorchDynamoContext.__call__

        def wrap(context: Any, target: Any) -> Any:
            compiled = original(context, target)
            is_compile = isinstance(context, frames.OptimizeContext)
            if not is_compile or not inspect.isfunction(compiled):
                return compiled  # For a module, torch comes back here with its method.
            watched = self.watched(compiled, target)
            frames.skip_code(watched.__code__)
            return watched

        frames.skip_code(wrap.__code__)
        frames._TorchDynamoContext.__call__ = wrap

    def watched(self, compiled: Any, target: Any) -> Any:
        owner = getattr(target, "__self__", getattr(target, "__wrapped__", target))
        name = getattr(owner, "__qualname__", None) or type(owner).__name__
        calls = itertools.count(1)

        @functools.wraps(compiled)
        def watched(*args: Any, **kwargs: Any) -> Any:
            # An eager torch.cond compiles its branches, and is no model of the user's.
            is_torchs = "_higher_order_ops" in sys._getframe(1).f_code.co_filename
            if is_torchs or not self.is_outside():
                return compiled(*args, **kwargs)
            self.count += 1
            call = f"call {self.count}"
            given = {"self": owner, "args": args, "kwargs": kwargs}
            self.watch_gradients(given, call)
            self.running.is_on = True
            try:
                result = compiled(*args, **kwargs)
            except Exception as error:
                self.store(f"{call} ({name}) raised", type(error).__name__, 0)
                raise
            finally:
                self.running.is_on = False
            self.store_call(f"{call} ({name})", next(calls), given, result)
            return result

        if hasattr(compiled, "_torchdynamo_wrapper_id"):
            vars(watched)["_torchdynamo_wrapper_id"] = id(watched)
        return watched

    def is_outside(self) -> bool:
        """Whether torch is loaded, and this thread is in no compiled call or export."""
        is_inside = self.recorder.is_exporting or getattr(self.running, "is_on", False)
        return hasattr(sys.modules.get("torch"), "Tensor") and not is_inside

    def store_call(self, label: str, number: int, given: Any, result: Any) -> None:
        """`number` counts the calls of one model or function, from 1."""
        is_late = number > _FIRST_CALLS
        with self.noting_faults():
            for path, value in _leaves(result, "result"):
                self.store(f"{label}: {path}", value, _MOST_RETURNED[is_late])
            for path, value in _state(given, "buffers"):
                self.store(f"{label}: {path} afterwards", value, _MOST_OTHERS[is_late])

    def watch_gradients(self, given: Any, call: str) -> None:
        with self.noting_faults():
            for path, tensor in [*_state(given, "parameters")]:
                # Compiled and eager calls each have a hook, so that neither renames the other's.
                hooks = (tensor._backward_hooks or {}).values()
                is_eager = call.startswith("eager")
                if tensor.requires_grad and not any(
                    isinstance(each, _Gradient) and each.is_eager == is_eager for each in hooks
                ):
                    tensor.register_hook(_Gradient(self, f"{path} of {call}", is_eager))

    @contextlib.contextmanager
    def noting_faults(self) -> Iterator[None]:
        """What could not be stored must not pass for equal, nor stop the command."""
        try:
            yield
        except Exception as error:
            self.write({"fault": f"{type(error).__name__}: {error}"})

    def store(self, key: str, value: Any, most: int, **marks: Any) -> None:
        torch = sys.modules["torch"]
        if isinstance(value, str):
            self.write({"key": key, "text": value})
            return
        dtype = str(value.dtype) if isinstance(value, torch.Tensor) else ""
        if not dtype:
            value = torch.tensor(value, dtype=torch.float64 if type(value) is float else None)
        value = value.detach()
        if hasattr(value, "to_local"):  # a DTensor
            value = value.to_local()
        if value.is_nested:
            value = torch.cat([each.reshape(-1) for each in value.unbind()])
        if value.layout != torch.strided:
            value = value.to_dense()
        shape = list(value.shape)
        flat = (torch.view_as_real(value.resolve_conj()) if value.is_complex() else value).flatten()
        step = -(-flat.numel() // most) | 1  # An odd step doesn't keep to one channel.
        is_narrow = flat.is_floating_point() and flat.element_size() <= 4
        kept = flat[::step].to("cpu", torch.float32 if is_narrow else torch.float64).contiguous()
        fields = {
            "key": key,
            "dtype": dtype,
            "shape": shape,
            "epsilon": torch.finfo(flat.dtype).eps if flat.is_floating_point() else 0,
            "not_finite": int((~flat.isfinite()).sum()),
            "code": "f" if is_narrow else "d",
            "is_sampled": step > 1,
            **marks,
        }
        size = kept.numel() * kept.element_size()
        self.write(fields, ctypes.string_at(kept.data_ptr(), size) if size else b"")

    def write(self, fields: dict[str, Any], data: bytes = b"") -> None:
        stem = os.path.join(self.recorder.folder, str(os.getpid()))
        with self.lock, open(f"{stem}.data", "ab") as blob, open(f"{stem}.index", "a") as index:
            fields.update(start=blob.tell(), size=len(data), time=time.time())
            blob.write(data)
            index.write(json.dumps({**fields, "rank": os.environ.get("RANK", "")}) + "\n")


class _Gradient:
    __torch_unserializable__ = True
    """Without this mark, saving the tensor would warn of its hook."""

    def __init__(self, calls: _Calls, name: str, is_eager: bool) -> None:
        self.calls, self.name, self.is_eager = calls, name, is_eager
        self.count = 0
        # A compiled training step runs its backward pass while Dynamo is on.
        self.store = importlib.import_module("torch._dynamo").disable(self._store)
        sys.modules["torch._dynamo.eval_frame"].skip_code(_Gradient.__call__.__code__)

    def __call__(self, gradient: Any) -> None:
        self.store(gradient)

    def _store(self, gradient: Any) -> None:
        calls = self.calls
        self.count += 1
        most = _MOST_OTHERS[self.count > _FIRST_CALLS]
        if gradient is not None:
            with calls.noting_faults():
                key = f"the gradient of {self.name}, after call {calls.count}"
                calls.store(key, gradient, most, is_gradient=True)


def _state(given: Any, kind: str) -> Iterator[tuple[str, Any]]:
    """The tensors among a call's arguments, and the parameters or buffers of its modules."""
    torch = sys.modules["torch"]
    for name, each in given.items():
        for path, value in _leaves(each, name, with_modules=True):
            if isinstance(value, torch.nn.Module):
                for prefix, module in value.named_modules(prefix=path):
                    for inner, tensor in getattr(module, f"named_{kind}")(recurse=False):
                        # A rewrite may add a buffer that is not saved.
                        is_saved = inner not in module._non_persistent_buffers_set
                        if is_saved and not torch.nn.parameter.is_lazy(tensor):
                            yield f"{prefix}.{inner}", tensor
            elif isinstance(value, torch.Tensor):
                yield path, value


def _leaves(
    value: Any, path: str, with_modules: bool = False, around: tuple[int, ...] = ()
) -> Iterator[tuple[str, Any]]:
    """Tensors and numbers, and text for whatever else can be compared."""
    torch = sys.modules["torch"]
    parts: Any = ()
    if isinstance(value, (torch.Tensor, bool, int, float, str)):
        yield path, value
    elif isinstance(value, torch.nn.Module):
        yield path, value if with_modules else type(value).__name__
    elif type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        is_numeric = value.dtype.kind in "biufc"
        yield path, (value.copy() if value.ndim else value.item()) if is_numeric else str(value)
    elif isinstance(value, Mapping):
        parts = [(f"[{key!r}]", each) for key, each in value.items()]
    elif isinstance(value, (list, tuple)):
        parts = [(f"[{at}]", each) for at, each in enumerate(value)]
    elif not (with_modules or callable(value) or inspect.ismodule(value)):
        names = [*getattr(value, "__dict__", ()), *getattr(type(value), "__slots__", ())]
        parts = [(f".{name}", getattr(value, name, None)) for name in names if name[:2] != "__"]
        yield path, type(value).__name__
    for step, each in parts if len(around) < _DEEPEST and id(value) not in around else ():
        yield from _leaves(each, path + step, with_modules, (*around, id(value)))
