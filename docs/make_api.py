"""Writes api.md from the public names' signatures and docstrings: python docs/make_api.py"""

import ast
import importlib
import inspect
import re
import textwrap
from pathlib import Path
from types import ModuleType

PAGE = Path(__file__).with_name("api.md")
MODULES = ["", ".analysis", ".league", ".plots", ".estimator", ".feeds.live", ".reference"]
HEAD = """# API reference

Every public name, from its docstring. `python docs/make_api.py` writes this page. What is not here or
elsewhere in the manual may change in any release. The [tutorial](tutorial.md) has examples.
"""


def parsed(thing):
    """Return a function's or class's lines of source, and its syntax tree."""
    source = textwrap.dedent(inspect.getsource(thing))
    return source.splitlines(), ast.parse(source).body[0]


def signature(name, function):
    """Return the head of a function as its source has it, under this name and without `self`."""
    lines, tree = parsed(inspect.unwrap(function))
    head = "\n".join(lines[tree.lineno - 1 : tree.body[0].lineno - 1]).partition("(")[2]
    head = re.sub(r"^(\n?)(\s*)(self|cls)(,\n *|, |(?=\)))", r"\1\2", head).rpartition(":")[0]
    return f"{name}({head}".removesuffix(" -> None")


def code(*lines):
    return "\n".join(["```py", *lines, "```"])


def prose(thing):
    """Return a docstring as Markdown, with its sections of arguments as lists."""
    text = inspect.cleandoc(thing.__doc__ or "")
    for section in re.findall(r"^(?:Args|Attributes|Raises):\n(?: {4}.*\n?)+", text, re.MULTILINE):
        items = re.sub(r"^ {4}(\S[^:]*): ", r"- `\1`: ", section.partition("\n")[2], flags=re.MULTILINE)
        text = text.replace(section, re.sub(r"^ +", "  ", items, flags=re.MULTILINE))
    return text


def ours(kind):
    return [base for base in reversed(kind.__mro__) if base.__module__.startswith("xgstream")]


def fields(kind):
    """Yield each annotated field as the source has it, comment and all."""
    for lines, tree in map(parsed, ours(kind)):
        for node in tree.body:
            if isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_"):
                yield " ".join(line.strip() for line in lines[node.lineno - 1 : node.end_lineno])


def members(kind):
    found = {name: member for base in ours(kind) for name, member in vars(base).items()}
    for name, member in found.items():
        function = getattr(member, "__func__", None) or getattr(member, "func", member)
        if name.startswith("_") or not getattr(function, "__doc__", None):
            continue
        if inspect.isfunction(function) and not hasattr(member, "func"):
            yield code(signature(f"{kind.__name__}.{name}", function)), prose(function)
        elif isinstance(member, property) or hasattr(member, "func"):
            yield code(f"{kind.__name__}.{name}"), prose(function)


def entry(name, thing):
    if inspect.isfunction(thing):
        return [code(signature(name, thing)), prose(thing)]
    if not (inspect.isclass(thing) and ours(thing)):
        return [code(f"{name} = " + re.sub(r"(xgstream|typing)[a-z_.]*\.", "", repr(thing)))]
    maker = next((vars(it)["__init__"] for it in ours(thing)[::-1] if "__init__" in vars(it)), None)
    written = maker and maker.__code__.co_filename.endswith(".py")
    shape = [signature(name, maker)] if written else list(fields(thing))
    return [code(*shape) if shape else "", prose(thing), *(it for pair in members(thing) for it in pair)]


def public():
    """Yield each public name once, where a user first meets it."""
    seen = set()
    for module in (importlib.import_module(f"xgstream{suffix}") for suffix in MODULES):
        own = [
            name for name, it in vars(module).items() if inspect.getmodule(it) is module and name[0] != "_"
        ]
        for name in sorted(getattr(module, "__all__", own), key=str.lower):
            thing = getattr(module, name)
            if not isinstance(thing, ModuleType) and id(thing) not in seen:
                seen.add(id(thing))
                yield module, name, thing


def page():
    parts, last = [HEAD.strip()], None
    for module, name, thing in public():
        if module is not last:
            parts += [f"## `{module.__name__}`", prose(module).partition("\n\n")[0]]
        parts += [f"### `{name}`", *entry(name, thing)]
        last = module
    return "\n\n".join(filter(None, map(str.strip, parts))) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
