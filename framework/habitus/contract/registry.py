"""Find a plugin's class by its registered name, as `module:Class` or as `file.py:Class`."""

import hashlib
import importlib
import linecache
import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from habitus.contract.plugin import Plugin
from habitus.support.errors import InputError, unknown, users_line

GROUP = "habitus.plugins"
_FILE_PREFIX = "habitus_file_"
_neighbours: dict[str, ModuleType] = {}
_folders: set[Path] = set()


@cache
def _entries() -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=GROUP):
        found.setdefault(entry.name, []).append(entry)
    return found


def registered() -> list[str]:
    """Return the names of all installed plugins."""
    return sorted(_entries())


def find(reference: str, folder: Path = Path()) -> type[Plugin]:
    """Return the class that a scenario's `use` names. Files are relative to `folder`."""
    where, colon, name = reference.rpartition(":")
    if not colon:
        if reference.endswith(".py"):
            raise InputError(f"name the class too, as in '{reference}:MyPlugin'")
        if reference not in _entries():
            raise InputError(unknown("plugin", reference, _entries()))
        targets = sorted({entry.value for entry in _entries()[reference]})
        if len(targets) > 1:
            raise InputError(f"two packages register '{reference}'; write {' or '.join(targets)}")
        where, _, name = targets[0].rpartition(":")
    members = plugins_in(load_module(where, folder))
    if name not in members:
        raise InputError(unknown(f"plugin class in {where}:", name, members))
    return members[name]


def plugins_in(module: ModuleType) -> dict[str, type[Plugin]]:
    """Return the plugin classes that a module defines or imports."""
    return {n: c for n, c in vars(module).items() if isinstance(c, type) and issubclass(c, Plugin)}


def load_module(where: str, folder: Path) -> ModuleType:
    """Import a module, or run a Python file."""
    path = (folder / Path(where).expanduser()).resolve()
    if where.endswith(".py") and not path.is_file():
        raise InputError(f"there is no file {path}")
    try:
        return _run_file(path) if where.endswith(".py") else importlib.import_module(where)
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
    except Exception as error:
        raise InputError(f"{where} could not be loaded: {users_line(error)}") from error


def _run_file(path: Path) -> ModuleType:
    """Run a file afresh, with the modules beside and below it, so that edits always count."""
    module = ModuleType(_FILE_PREFIX + hashlib.sha256(bytes(path)).hexdigest()[:12])
    module.__file__ = str(path)
    for name, neighbour in _neighbours.items():
        if sys.modules.get(name) is neighbour:
            del sys.modules[name]
    _neighbours.clear()
    linecache.checkcache()
    importlib.invalidate_caches()
    sys.modules[module.__name__] = module
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    searched = set(sys.path)
    sys.path.append(str(path.parent))
    sys.dont_write_bytecode = True  # Python's own cache misses an edit made within a second
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = wrote_bytecode
        _folders.update(Path(each).resolve() for each in {*sys.path} - searched | {path.parent})
        new = {name: sys.modules[name] for name in sys.modules.keys() - before}
        _neighbours.update({name: each for name, each in new.items() if _is_users(name, each)})
    return module


def _is_users(name: str, module: ModuleType) -> bool:
    """Tell whether a module was found in a plugin's folder, or in one that a plugin added."""
    places = [vars(module).get("__file__"), *vars(module).get("__path__", ())]
    found = {Path(place).resolve().with_suffix("") for place in places if place}
    is_there = any(folder.joinpath(*name.split(".")) in found for folder in _folders)
    return is_there and not any("-packages" in str(place) for place in found)


def reference_to(cls: type, folder: Path | None = None) -> str:
    """Return what `find` needs to find a class again. A file in `folder` gets a relative path."""
    target = f"{cls.__module__}:{cls.__qualname__}"
    for name, entries in _entries().items():
        if {entry.value for entry in entries} == {target}:
            return name
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    is_local = (
        cls.__module__.startswith((_FILE_PREFIX, "__main__")) or cls.__module__ in _neighbours
    )
    if not file or not (is_local or (folder and Path(file).resolve().parent == folder)):
        return target
    path = Path(file).resolve()
    shown = path.relative_to(folder) if folder and path.is_relative_to(folder) else path
    return f"{shown.as_posix()}:{cls.__qualname__}"


def is_importable(cls: type) -> bool:
    """Tell whether another process could find a class, without running a whole script."""
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    if not file or "." in cls.__qualname__:
        return False
    return cls.__module__ != "__main__" or "__main__" in "".join(linecache.getlines(file))


def local_modules() -> list[ModuleType]:
    """Return the modules that were loaded from users' files, which no other machine can import."""
    names = [name for name in sys.modules if name.startswith(_FILE_PREFIX) or name in _neighbours]
    return [sys.modules[name] for name in names]
