"""The console's many source files, joined into one script and one style sheet when they are first asked for.

In a stack each file is a Lambda invocation, and a new account may run only ten at once.
"""

import hashlib
import json
import posixpath
import re
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files

# The only forms of import and export that the console's files use.
_IMPORT = re.compile(r'^import (\{[\w,\s]+\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|function|async function) (\w+))", re.MULTILINE)
_STYLE_IMPORT = re.compile(r'^@import "([^"]+)";$', re.MULTILINE)


@dataclass(frozen=True)
class Asset:
    text: str
    content_type: str

    @property
    def version(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


@cache
def load_assets() -> dict[str, Asset]:
    """By the name that the page uses for each."""
    styles = _STYLE_IMPORT.sub(lambda found: _read(f"styles/{found[1]}"), _read("styles/main.css"))
    return {
        "console.js": Asset(_join_modules("scripts/main.js"), "text/javascript; charset=utf-8"),
        "console.css": Asset(styles, "text/css; charset=utf-8"),
        "icon.svg": Asset(_read("images/icon.svg"), "image/svg+xml"),
    }


@cache
def load_page() -> str:
    """The page, with each asset's address, which changes whenever its content does."""
    # The logo is inline because a browser would fetch it once for the page and again for the tab.
    page = _read("index.html").replace("{logo}", load_assets()["icon.svg"].text.strip())
    for name, asset in load_assets().items():
        page = page.replace(f"{{{name}}}", f"console/{asset.version}/{name}")
    return page


def _join_modules(entry: str) -> str:
    """Each module keeps a scope of its own, and follows those that it imports. A cycle of imports is an error."""
    sources: dict[str, str] = {}
    imports: dict[str, list[str]] = {}
    waiting = [entry]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path] = _read(path)
            imports[path] = [_resolve(path, name) for _, name in _IMPORT.findall(sources[path])]
            waiting += imports[path]
    order = TopologicalSorter(imports).static_order()
    return "const modules = {};\n" + "".join(_wrap_module(path, sources[path]) for path in order)


def _wrap_module(path: str, source: str) -> str:
    exported = ", ".join(name for _, name in _EXPORT.findall(source))
    body = _IMPORT.sub(lambda found: f"const {found[1]} = modules[{json.dumps(_resolve(path, found[2]))}];", source)
    body = _EXPORT.sub(r"\1", body)
    return f"\n{{\n{body}\nmodules[{json.dumps(path)}] = {{ {exported} }};\n}}\n"


def _resolve(importer: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))


def _read(path: str) -> str:
    return (files("tickler_api.console") / path).read_text(encoding="utf-8")
