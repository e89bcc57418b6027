"""Finds the file that an import names, without importing anything.

Python's answer depends on `sys.path` at run time, which source does not show. So the resolver tries
the folders that are likely to be on it, in the order that docs/configuration.md gives: the
importer's own project, what the build files declare, installed packages, and then the rest of the
checkout.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache, partial

from dynlint.project.imports.installed import has_extension, providing_version
from dynlint.project.root import Package, PathEdit, Project, lies_in
from dynlint.source import disk
from dynlint.source.git import ancestors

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


class Resolver:
    """Resolves imports to a module's file, a namespace folder, or None if it is nowhere."""

    def __init__(self, project: Project, first: Iterable[str] = ()) -> None:
        """`first` holds the folders that are known to start `sys.path`, as a command's do."""
        self.project = project
        self._first = _folders(first)
        self._kind = disk.remembered(disk.kind)
        self._child = disk.remembered(self._find_child)
        self._import = disk.remembered(self._find_import)
        self._search_path = disk.remembered(self._find_search_path)
        self._candidates = disk.remembered(self._find_candidates)
        self._module_name = disk.remembered(self._find_module_name)
        self._library_of = cache(project.library_of)
        self._has_extension = disk.remembered(has_extension)
        self._version = disk.remembered(partial(providing_version, project.search_paths))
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

    def resolve(self, importer: str, module: str, level: int = 0) -> str | None:
        """What `from <level dots><module> import ...` names in the file `importer`."""
        return self._import(folder_of(importer), self._edits.get(importer), module, level)

    def submodule(self, package: str, name: str) -> str | None:
        """The module `name` inside `package`, a result of `resolve`."""
        folder = self._package_folder(package)
        if folder is None:
            return None
        found = self._child(folder, name)
        if found is not None or not (folder == package or self._mapped):
            return found
        places = [os.path.join(each, name) for each in self._other_portions(package)]
        dotted = f"{self.module_name(package)}.{name}"
        places += (each.path for each in self._mapped if each.name == dotted)
        return next(filter(None, (self._child(*os.path.split(place)) for place in places)), None)

    def is_library(self, path: str) -> bool:
        """Whether a file or folder lies in a search path, and so is not the user's own."""
        return self._library_of(path) is not None

    def is_installed(self, importer: str, name: str) -> bool:
        """Whether `import name` would find anything, be it source or a compiled module."""
        if name in sys.stdlib_module_names or self.resolve(importer, name) is not None:
            return True
        libraries = self.project.search_paths
        if name in _NEVER_LOCAL:
            return any(self._child(base, name) for base in libraries)
        own = [each.path for each in self._search_path(folder_of(importer)) if not each.name]
        return any(self._has_extension(base, name) for base in (*own, *libraries))

    def is_extension(self, importer: str, module: str, level: int = 0) -> bool:
        """Whether an import in the user's own file names a Cython source or a compiled module."""
        *parents, name = module.split(".")
        if self.is_library(importer) or (not level and module.partition(".")[0] in _NEVER_LOCAL):
            return False
        # Before it is built, the folder that will hold it may be missing too.
        for count in range(len(parents), -1, -1):
            found = self.resolve(importer, ".".join(parents[:count]), level)
            folder = self._package_folder(found) if found else None
            if folder or not parents:
                folder = folder or folder_of(importer)
                is_cython = self._is_file(os.path.join(folder, f"{name}.pyx"))
                return not self.is_library(folder) and (
                    is_cython or self._has_extension(folder, name)
                )
        return False

    def installed_version(self, name: str) -> str | None:
        """Of the distribution in a search path that provides this top-level name."""
        return self._version(name)

    def module_name(self, path: str) -> str:
        """The dotted name of a file or namespace folder."""
        return self._module_name(path)

    def _find_module_name(self, path: str) -> str:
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
        """Where the `__init__.py` of each package around `folder` would be."""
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

    def _find_import(
        self, folder: str, edit: PathEdit | None, module: str, level: int
    ) -> str | None:
        parts = module.split(".") if module else []
        return (
            self._relative(folder, parts, level) if level else self._absolute(folder, edit, parts)
        )

    def _relative(self, folder: str, parts: list[str], level: int) -> str | None:
        for _ in range(level - 1):
            folder = os.path.dirname(folder)
        if parts:
            return self._descend(folder, parts)
        return os.path.join(folder, _INIT) if self._is_package(folder) else folder

    def _absolute(self, folder: str, edit: PathEdit | None, parts: list[str]) -> str | None:
        if not parts or parts[0] in _NEVER_LOCAL:
            return None
        bases = self._search_path(folder)
        if edit:
            bases = (*_folders(edit.first), *bases, *_folders(edit.last))
        namespace = None
        for base in (*bases, *self._libraries):
            found = self._in_base(base, parts)
            if found is not None and self._kind(found) != "folder":
                return found
            namespace = namespace or found
        if self.is_library(folder):
            return namespace
        guess = self._from_elsewhere(folder, parts)
        is_better = guess is not None and (namespace is None or self._kind(guess) != "folder")
        return guess if is_better else namespace

    def _from_elsewhere(self, folder: str, parts: list[str]) -> str | None:
        """Of the checkout's other answers, the nearest, unless another is as near."""
        found = self._candidates(*parts)
        if parts[0] in _NEVER_NAMESPACES:  # Only a whole copy of such a library stands for it.
            found = [each for each in found if os.path.basename(each) != f"{parts[0]}.py"]
        files = [each for each in found if self._kind(each) != "folder"]
        if not files:
            return next(iter(found), None)
        depths = [_shared_depth(each, folder) for each in files]
        return files[depths.index(max(depths))] if depths.count(max(depths)) == 1 else None

    def _find_candidates(self, *parts: str) -> list[str]:
        answers = (self._in_base(base, list(parts)) for base in self._elsewhere)
        return sorted(set(filter(None, answers)))

    @cached_property
    def _elsewhere(self) -> list[Package]:
        """Where the checkout's projects keep packages, and what any file puts on `sys.path`."""
        bases = []
        for folder, _, packages in self.project.members:
            bases += [*packages, *_folders([os.path.join(folder, "src"), folder])]
        for _, first, last in self.project.path_edits:
            bases += _folders((*first, *last))
        return list(dict.fromkeys(bases))

    def _in_base(self, base: Package, parts: list[str]) -> str | None:
        if base.name:
            names = base.name.split(".")
            folder, stem = os.path.split(base.path)
            if parts[: len(names)] != names:
                return None
            parts = [stem, *parts[len(names) :]]
        else:
            folder = base.path
        top = self._child(folder, parts[0])
        if top is None or (parts[0] in _NEVER_NAMESPACES and self._kind(top) == "folder"):
            return None
        return self._descend(folder, parts)

    def _find_search_path(self, folder: str) -> tuple[Package, ...]:
        """Where a script or module in `folder` may find a top-level name, likeliest first."""
        if self.is_library(folder):
            return ()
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
            *self._first,
            *_folders(folders),
            # The root may itself be the package, with or without an `__init__.py`.
            Package(os.path.basename(root) or os.sep, root),
            *_longest_first(each for member in members for each in member.packages),
            *self._editable,
        )
        return tuple(dict.fromkeys(bases))

    def _other_portions(self, package: str) -> list[str]:
        """A namespace package may go on in any other folder that imports start from."""
        bases = (*self._first, *self._editable, *self._libraries, *self._elsewhere)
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

    def _descend(self, folder: str, parts: list[str]) -> str | None:
        found = self._child(folder, parts[0])
        for part in parts[1:]:
            found = found and self.submodule(found, part)
        return found

    def _find_child(self, folder: str, name: str) -> str | None:
        """Python's order: a package, a module, then a namespace folder."""
        stem = os.path.join(folder, name)
        is_folder = self._kind(stem) == "folder"
        if is_folder and self._is_package(stem):
            return os.path.join(stem, _INIT)
        return f"{stem}.py" if self._is_file(f"{stem}.py") else stem if is_folder else None

    def _package_folder(self, package: str) -> str | None:
        folder, name = os.path.split(package)
        if name == _INIT:
            return folder
        return package if self._kind(package) == "folder" else None

    def _is_package(self, folder: str) -> bool:
        return self._is_file(os.path.join(folder, _INIT))

    def _is_file(self, path: str) -> bool:
        return self._kind(path) in ("file", "empty")


def _folders(paths: Iterable[str]) -> list[Package]:
    return [Package("", path) for path in paths]


def _longest_first(packages: Iterable[Package]) -> list[Package]:
    return sorted(packages, key=lambda package: -len(package.name))


def _shared_depth(path: str, other: str) -> int:
    return len(next((above for above in ancestors(other) if lies_in(path, above)), ""))
