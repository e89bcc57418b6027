"""Finds the file that an import names, without importing anything."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache, partial
from typing import Literal, NamedTuple

from dynlint.project.imports.installed import has_extension, providing_version
from dynlint.project.root import Package, Project, lies_in
from dynlint.source.ignores import ancestors

Resolution = tuple[str | None, tuple[str, ...]]
"""A module's file or namespace folder (None if it is nowhere), and the paths probed."""

_Kind = Literal["absent", "folder", "file", "empty"]

_INIT = "__init__.py"
_SOURCE_FOLDERS = ("src", "lib", "python")
# Known from tables, even in their own source, where only relative imports are followed.
_NEVER_LOCAL = sys.stdlib_module_names | {"torch", "numpy"}
# A bare folder with such a name (`examples/transformers/`) is about the library, not the library.
_NEVER_NAMESPACES = frozenset(
    {"diffusers", "einops", "lightning", "pytorch_lightning", "scipy", "timm", "torchaudio"}
    | {"torchvision", "tqdm", "transformers", "triton", "vllm"}
)


folder_of = lru_cache(maxsize=4096)(os.path.dirname)


class _SearchPath(NamedTuple):
    bases: tuple[Package, ...]
    probed: tuple[str, ...]


class Resolver:
    """Answers are memoised, and each lists every path that it depends on."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._kinds: dict[str, _Kind] = {}
        self._children: dict[tuple[str, str], Resolution] = {}
        self._imports: dict[tuple[str, str, int], Resolution] = {}
        self._search_paths: dict[str, _SearchPath] = {}
        self._candidates: dict[str, tuple[list[str], tuple[str, ...]]] = {}
        self._library_of = cache(project.library_of)
        self._has_extension = cache(has_extension)
        self._version = cache(partial(providing_version, project.search_paths))
        self._members = {member.folder: member for member in project.members}
        self._edits = {edit.file: edit for edit in project.path_edits}
        self._libraries = (
            *_folders(project.search_paths),
            *_longest_first(each for each in project.packages if each.is_library),
        )
        self._editable = (
            *_longest_first(each for each in project.packages if not each.is_library),
            *_folders(project.source_roots),
        )
        self._mapped = [each for each in (*project.packages, *self._elsewhere) if each.name]

    def resolve(self, importer: str, module: str, level: int = 0) -> Resolution:
        """What `from <level dots><module> import ...` names in the file `importer`."""
        folder = folder_of(importer)
        key = (importer if importer in self._edits else folder, module, level)
        known = self._imports.get(key)
        if known is None:
            parts = module.split(".") if module else []
            if level:
                found = self._relative(folder, parts, level)
            else:
                found = self._absolute(importer, parts)
            known = self._imports[key] = (found[0], tuple(dict.fromkeys(found[1])))
        return known

    def submodule(self, package: str, name: str) -> Resolution:
        """The module `name` inside `package`, a result of `resolve`."""
        folder = self._package_folder(package)
        if folder is None:
            return None, ()
        found, probed = self._child(folder, name)
        if found is not None or not (folder == package or self._mapped):
            return found, probed
        places = [os.path.join(each, name) for each in self._other_portions(package)]
        dotted = f"{self.module_name(package)}.{name}"
        for place in (*places, *(each.path for each in self._mapped if each.name == dotted)):
            found, seen = self._child(*os.path.split(place))
            probed += seen
            if found is not None:
                break
        return found, probed

    def is_library(self, path: str) -> bool:
        """Whether a file or folder lies in a search path, and so is not the user's own."""
        return self._library_of(path) is not None

    def is_installed(self, importer: str, name: str) -> bool:
        """Whether `import name` would find anything, be it source or a compiled module."""
        if name in sys.stdlib_module_names or self.resolve(importer, name)[0] is not None:
            return True
        libraries = self.project.search_paths
        if name in _NEVER_LOCAL:
            return any(self._child(base, name)[0] for base in libraries)
        own = [each.path for each in self._search_path(folder_of(importer)).bases if not each.name]
        return any(self._has_extension(base, name) for base in (*own, *libraries))

    def installed_version(self, name: str) -> str | None:
        """Of the distribution in a search path that provides this top-level name."""
        return self._version(name)

    def module_name(self, path: str) -> str:
        """The dotted name of a file or namespace folder."""
        if self._kind(path) == "folder":
            folder, parts = path, []
        else:
            folder, name = os.path.split(path)
            parts = [] if name == _INIT else [os.path.splitext(name)[0]]
        library = self._library_of(path)
        if mapped := next((each for each in self._mapped if each.path == library), None):
            rest = os.path.join(folder, *parts)[len(mapped.path) :]
            return mapped.name + rest.replace(os.sep, ".")
        base = self._import_base(folder)
        below = os.path.relpath(folder, base).split(os.sep) if folder != base else []
        return ".".join([*below, *parts]) or os.path.basename(folder)

    def other_names(self, stem: str) -> list[str]:
        """What a package's folder is imported as, where a build file gives it another name."""
        return [each.name.rpartition(".")[2] for each in self._mapped if each.path == stem]

    def root_of(self, folder: str) -> str:
        """Of the projects in the checkout, the innermost that holds `folder`."""
        for above in ancestors(folder) if self._members else ():
            if above in self._members and self._members[above].marked:
                return above
        return self.project.root

    def naming_paths(self, folder: str) -> list[str]:
        """The paths that `module_name` depends on, for the files in `folder`."""
        return [os.path.join(above, _INIT) for above in self._up_to_root(folder)]

    def _import_base(self, folder: str) -> str:
        """The folder that would be on `sys.path`."""
        if library := self._library_of(folder):
            return library
        root = self.root_of(folder)
        inside = self._up_to_root(folder)
        packages = [above for above in inside if self._is_package(above)]
        if root in packages and self.project.marked and not os.path.basename(root).isidentifier():
            packages.remove(root)
        if packages:
            return os.path.dirname(packages[-1])
        if root not in inside:
            return folder
        source = os.path.join(root, "src")
        return source if source in inside else root

    def _relative(self, folder: str, parts: list[str], level: int) -> Resolution:
        for _ in range(level - 1):
            folder = os.path.dirname(folder)
        if parts:
            return self._descend(folder, parts)
        init = os.path.join(folder, _INIT)
        return (init if self._is_package(folder) else folder), (init,)

    def _absolute(self, importer: str, parts: list[str]) -> Resolution:
        if not parts or parts[0] in _NEVER_LOCAL:
            return None, ()
        folder = folder_of(importer)
        bases, probed = self._search_path(folder)
        if edit := self._edits.get(importer):
            bases = (*_folders(edit.first), *bases, *_folders(edit.last))
        namespace = None
        for base in (*bases, *self._libraries):
            found, seen = self._in_base(base, parts)
            probed += seen
            if found is not None and self._kind(found) != "folder":
                return found, probed
            namespace = namespace or found
        if self.is_library(folder):
            return namespace, probed
        guess, seen = self._from_elsewhere(folder, parts)
        is_better = guess is not None and (namespace is None or self._kind(guess) != "folder")
        return guess if is_better else namespace, probed + seen

    def _from_elsewhere(self, folder: str, parts: list[str]) -> Resolution:
        """Of the checkout's other answers, the nearest, unless another is as near."""
        key = ".".join(parts)
        if key not in self._candidates:
            answers = [self._in_base(base, parts) for base in self._elsewhere]
            probed = tuple(dict.fromkeys(path for _, seen in answers for path in seen))
            self._candidates[key] = sorted({found for found, _ in answers if found}), probed
        found, probed = self._candidates[key]
        if parts[0] in _NEVER_NAMESPACES:  # Only a whole copy of such a library stands for it.
            found = [each for each in found if os.path.basename(each) != f"{parts[0]}.py"]
        files = [each for each in found if self._kind(each) != "folder"]
        if not files:
            return next(iter(found), None), probed
        depths = [_shared_depth(each, folder) for each in files]
        return files[depths.index(max(depths))] if depths.count(max(depths)) == 1 else None, probed

    @cached_property
    def _elsewhere(self) -> list[Package]:
        """Where the checkout's projects keep packages, and what any file puts on `sys.path`."""
        bases = []
        for folder, _, packages in self.project.members:
            bases += [*packages, *_folders([os.path.join(folder, "src"), folder])]
        for _, first, last in self.project.path_edits:
            bases += _folders((*first, *last))
        return list(dict.fromkeys(bases))

    def _in_base(self, base: Package, parts: list[str]) -> Resolution:
        if base.name:
            names = base.name.split(".")
            folder, stem = os.path.split(base.path)
            if parts[: len(names)] != names:
                return None, ()
            parts = [stem, *parts[len(names) :]]
        else:
            folder = base.path
        top, probed = self._child(folder, parts[0])
        if top is None or (parts[0] in _NEVER_NAMESPACES and self._kind(top) == "folder"):
            return None, probed
        return self._descend(folder, parts)

    def _search_path(self, folder: str) -> _SearchPath:
        """Where a script or module in `folder` may find a top-level name, likeliest first."""
        if folder in self._search_paths:
            return self._search_paths[folder]
        if self.is_library(folder):
            return _SearchPath((), ())
        root = self.root_of(folder)
        inside = self._up_to_root(folder)
        inits = {above: os.path.join(above, _INIT) for above in inside}
        sources = [os.path.join(root, name) for name in _SOURCE_FOLDERS]
        folders = [above for above in inside if not self._is_package(above)]
        if self.project.marked:
            folders.append(root)
        folders += [source for source in sources if self._kind(source) == "folder"]
        # Script folders often carry an empty `__init__.py`. In a real package, `import onnx`
        # does not mean the `onnx.py` beside the importer.
        folders += [above for above in inside if self._kind(inits[above]) == "empty"]
        members = [self._members[above] for above in inside if above in self._members]
        bases = (
            *_folders(folders),
            # The root may itself be the package, with or without an `__init__.py`.
            Package(os.path.basename(root) or os.sep, root),
            *_longest_first(each for member in members for each in member.packages),
            *self._editable,
        )
        found = _SearchPath(tuple(dict.fromkeys(bases)), (*inits.values(), *sources))
        self._search_paths[folder] = found
        return found

    def _other_portions(self, package: str) -> list[str]:
        """A namespace package may go on in any other folder that imports start from."""
        bases = (*self._editable, *self._libraries, *self._elsewhere)
        folders = [each.path for each in bases if not each.name]
        homes = (each for each in (self.project.root, *folders) if lies_in(package, each))
        home = max(homes, key=len, default=package)
        below = package[len(home) :].lstrip(os.sep)
        if not below or self._kind(package) != "folder":
            return []
        if self.is_library(package):
            folders = [each.path for each in (*self._editable, *self._libraries) if not each.name]
        return [os.path.join(each, below) for each in dict.fromkeys(folders) if each != home]

    def _up_to_root(self, folder: str) -> list[str]:
        chain, top = [], self._library_of(folder) or self.root_of(folder)
        for above in ancestors(folder):
            chain.append(above)
            if above == top:
                return chain
        return [folder]

    def _descend(self, folder: str, parts: list[str]) -> Resolution:
        found, probed = self._child(folder, parts[0])
        for part in parts[1:]:
            if found is None:
                break
            found, seen = self.submodule(found, part)
            probed += seen
        return found, probed

    def _child(self, folder: str, name: str) -> Resolution:
        known = self._children.get((folder, name))
        if known is None:
            known = self._children[folder, name] = self._find_child(os.path.join(folder, name))
        return known

    def _find_child(self, stem: str) -> Resolution:
        """Python's order: a package, a module, then a namespace folder."""
        module = stem + ".py"
        if self._kind(stem) != "folder":
            return (module if self._is_file(module) else None), (stem, module)
        init = os.path.join(stem, _INIT)
        if self._is_file(init):
            return init, (init,)
        return (module if self._is_file(module) else stem), (stem, init, module)

    def _package_folder(self, package: str) -> str | None:
        folder, name = os.path.split(package)
        if name == _INIT:
            return folder
        return package if self._kind(package) == "folder" else None

    def _is_package(self, folder: str) -> bool:
        return self._is_file(os.path.join(folder, _INIT))

    def _is_file(self, path: str) -> bool:
        return self._kind(path) in ("file", "empty")

    def _kind(self, path: str) -> _Kind:
        kind = self._kinds.get(path)
        if kind is None:
            kind = self._kinds[path] = _probe(path)
        return kind


def _folders(paths: Iterable[str]) -> list[Package]:
    return [Package("", path) for path in paths]


def _longest_first(packages: Iterable[Package]) -> list[Package]:
    return sorted(packages, key=lambda package: -len(package.name))


def _shared_depth(path: str, other: str) -> int:
    return len(next((above for above in ancestors(other) if lies_in(path, above)), ""))


def _probe(path: str) -> _Kind:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return "absent"
    if stat.S_ISDIR(status.st_mode):
        return "folder"
    if stat.S_ISREG(status.st_mode):
        return "file" if status.st_size else "empty"
    return "absent"
