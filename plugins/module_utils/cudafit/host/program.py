"""Turns one of this package's functions into a script that needs no other file.

A child process may run as a user who cannot read Ansible's payload, and cudafit-verify outlives that payload.
"""

from __future__ import annotations

import functools
import importlib.util
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

# Its name differs between a checkout, a collection and such a script.
_PACKAGE = __name__.rsplit(".", 2)[0]
_IMPORT = re.compile(r"(?m)^ *from (\.[\w.]*) import (\([^)]*\)|.*)")
_SCRIPT = """\
import importlib, importlib.util, json, sys

SOURCES = {sources}


class Importer:
    def find_spec(self, name, path=None, target=None):
        is_package = any(known.startswith(name + ".") for known in SOURCES)
        if is_package or name in SOURCES:
            return importlib.util.spec_from_loader(name, self, is_package=is_package)

    def get_source(self, name):
        return SOURCES.get(name, "")

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(compile(self.get_source(module.__name__), module.__name__, "exec"), vars(module))


sys.meta_path.insert(0, Importer())
sys.exit(importlib.import_module({module!r}).{function}(**json.loads({arguments!r})))
"""


def script(function: Callable[..., object], **arguments: Any) -> str:
    """Mappings keep their order. What the function returns becomes the exit status."""
    return _SCRIPT.format(
        sources=_sources(function.__module__),
        module=_renamed(function.__module__),
        function=function.__name__,
        arguments=json.dumps(arguments),
    )


@functools.cache
def _sources(entry: str) -> str:
    """The module and all that it imports from this package, as a literal."""
    found: dict[str, str] = {}
    waiting = [entry]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found[name] = _spec(name).loader.get_source(name)
            waiting += _imports(name, found[name])
    return ascii({_renamed(name): found[name] for name in sorted(found)})


def _imports(name: str, source: str) -> Iterator[str]:
    for relative, names in _IMPORT.findall(source):
        target = importlib.util.resolve_name(relative, name.rpartition(".")[0])
        if _spec(target).submodule_search_locations is None:
            yield target
        else:
            yield from (f"{target}.{part.split()[0]}" for part in names.strip("()").split(",") if part.strip())


def _spec(name: str) -> Any:
    return importlib.util.find_spec(name)


def _renamed(name: str) -> str:
    return f"cudafit{name.removeprefix(_PACKAGE)}"
