"""Parses modules on demand and keeps them, up to a fixed amount of source.

The store outlives each analysis, so that the next need not parse the same files. It also notes
which modules the current analysis opened and what it asked of each, from which the cache takes its
fingerprints.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable
from functools import partial

from dynlint.semantic.fingerprints import Fingerprint, fingerprint_of
from dynlint.semantic.module import Module
from dynlint.semantic.search.imports import read_code
from dynlint.source import disk
from dynlint.source.file import Unreadable, read_bytes, read_source
from dynlint.source.interrupt import checkpoint
from dynlint.source.parse_cache import active_parse_cache
from dynlint.source.syntax import queries
from dynlint.source.syntax.pieces import top_level_words

# A whole tree takes about 30 times the memory of its source, and an outline what has been read.
KEPT_BYTES = 8_000_000
_WEIGHT_OF_WHOLE = 8
_KEPT_FINGERPRINTS = 3000


class ModuleStore:
    def __init__(self) -> None:
        self._looks: dict[str, set[disk.Look]] = {}
        """What was seen on disk when each kept module was read."""
        self._modules: OrderedDict[str, Module | Unreadable] = OrderedDict()
        self._bytes = 0
        self._words = disk.remembered(_top_level_words)
        self._fingerprints: dict[tuple[str, frozenset[str]], Fingerprint | None] = {}
        self.loaded: dict[str, Module | Unreadable] = {}
        """The modules that the current analysis, which began with the last `trim`, has opened."""
        self.peeked: dict[str, set[str]] = {}
        """The names that the current analysis has asked `may_bind` about, by file."""

    def load_whole(self, path: str) -> Module | Unreadable:
        """Parses a whole file, so that any syntax error shows. The module is not kept."""
        module = self.loaded[path] = self._read(path, lazily=False)
        return module

    def load(self, path: str) -> Module | Unreadable:
        """Outlines a file. A definition is parsed when it is used, and may raise Unreadable."""
        checkpoint()
        if path not in self._modules:
            with disk.recording() as self._looks[path]:
                self._modules[path] = self._read(path, lazily=True)
            self._bytes += _weight(self._modules[path])
        self._modules.move_to_end(path)
        disk.replay(self._looks[path])
        module = self._modules[path]
        if path not in self.loaded:
            self.loaded[path] = module
            if isinstance(module, Module) and module.source.outline:
                module.source.outline.log.clear()
        return module

    def _read(self, path: str, lazily: bool) -> Module | Unreadable:
        try:
            source = read_source(path, read_bytes(path, "module"), lazily=lazily)
        except Unreadable as refusal:
            return refusal.with_traceback(None)
        parse_cache = active_parse_cache.get()
        return parse_cache.companion(source, Module) if parse_cache else Module(source)

    def may_bind(self, path: str, name: str) -> bool:
        """Whether the file's top level may bind `name`, judged without parsing it."""
        self.peeked.setdefault(path, set()).add(name)
        return self._may_bind(path, name)

    def _may_bind(self, path: str, name: str) -> bool:
        words = self._words(path)
        return name in words or "*" in words

    def queries_on(self, path: str) -> set[str]:
        """What the analysis asked of a file that it loaded or peeked into."""
        asked = {f"{queries.MAY_BIND}:{name}" for name in self.peeked.get(path, ())}
        if module := self.loaded.get(path):
            outline = module.source.outline if isinstance(module, Module) else None
            # An outline with nothing to say still differs from a file that can't be read.
            asked.update([f"{queries.NAMED}:-", *outline.log] if outline else [queries.WHOLE])
        return asked

    def was_entered(self, path: str) -> bool:
        """Whether the analysis took from a file something that it defines, and does not import."""
        module = self.loaded[path]
        if isinstance(module, Unreadable) or module.source.outline is None:
            return True
        start = f"{queries.NAMING}:"
        names = (query[2:] for query in module.source.outline.log if query.startswith(start))
        return any(map(module.bindings.is_known_to_define, names))

    def fingerprint(self, path: str, asked: Iterable[str]) -> Fingerprint | None:
        """The fingerprint for some queries. It is kept, as most analyses ask the same ones."""
        key = (path, frozenset(asked))
        if key not in self._fingerprints:
            if len(self._fingerprints) == _KEPT_FINGERPRINTS:
                self._fingerprints.clear()
            load, may_bind = partial(self.load, path), partial(self._may_bind, path)
            self._fingerprints[key] = fingerprint_of(key[1], load, may_bind)
        return self._fingerprints[key]

    def trim(self) -> None:
        """Begins an analysis. Forgets the modules that were used longest ago."""
        self.loaded, self.peeked = {}, {}
        while self._bytes > KEPT_BYTES:
            path, module = self._modules.popitem(last=False)
            self._bytes -= _weight(module)
            del self._looks[path]


def _top_level_words(path: str) -> frozenset[str]:
    return top_level_words(read_code(path, "module").decode(errors="replace"))


def _weight(module: Module | Unreadable) -> int:
    if isinstance(module, Unreadable):
        return 0
    return len(module.source.data) * (1 if module.source.outline else _WEIGHT_OF_WHOLE)
