"""Small questions about LibCST nodes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any

import libcst as cst

from tempsafe_lint.source.fragment import Site, with_subclasses

LONGEST_LITERAL = 1000


def dotted_name(node: cst.CSTNode | None) -> str:
    """Spell `a.b.c`, or return an empty string for any other expression."""
    if type(node) is cst.Name:
        return node.value
    if type(node) is cst.Attribute and (owner := dotted_name(node.value)):
        return f"{owner}.{node.attr.value}"
    return ""


def variables(site: Site) -> list[cst.Name]:
    """List the names at or below a node, but for those of attributes and keywords."""
    return variables_among(descendants(site.node))


def variables_among(nodes: Sequence[cst.CSTNode]) -> list[cst.Name]:
    labels: set[cst.CSTNode | None] = {node.attr for node in nodes if type(node) is cst.Attribute}
    labels.update(node.keyword for node in nodes if type(node) is cst.Arg)
    return [node for node in nodes if type(node) is cst.Name and node not in labels]


def callee_name(call: cst.Call) -> str:
    """Give the last part of what is called: `close` for `self.files[0].close()`."""
    return call.func.attr.value if type(call.func) is cst.Attribute else dotted_name(call.func)


def literal_text(node: cst.CSTNode | None) -> str:
    """Give the value of a plain string, and an empty one for any other node."""
    value = string_value(node) if type(node) is cst.SimpleString else ""
    return value if isinstance(value, str) else ""


def names_in(site: Site) -> set[str]:
    return {name.value for name in variables(site)}


def parameters(node: cst.FunctionDef | cst.Lambda) -> list[cst.Param]:
    """List the parameters that can be given by position."""
    return [*node.params.posonly_params, *node.params.params]


def exception_names(handler: cst.ExceptHandler | cst.ExceptStarHandler) -> list[str]:
    if handler.type is None:
        return ["BaseException"]
    listed = handler.type.elements if isinstance(handler.type, cst.Tuple) else None
    nodes = [element.value for element in listed] if listed else [handler.type]
    return [dotted_name(node).rpartition(".")[2] for node in nodes]


def string_value(node: cst.SimpleString) -> str | bytes:
    """Give a literal's value, as far as a path needs it: other escapes are left as written."""
    prefix, _, _ = node.value.partition(node.value[-1])
    text = node.value[len(prefix) :]
    quote = 3 if len(text) > 5 and text[:3] == text[0] * 3 else 1
    text = text[quote:-quote][:LONGEST_LITERAL]
    if "b" in prefix.lower():
        return text.encode(errors="replace")
    return text if "r" in prefix.lower() else text.replace("\\\\", "\\")


_LAYOUT_FIELDS = re.compile(
    r"whitespace|lines|newline|par$|bracket|brace|^(?:comma|semicolon|equal|dot|colon|header|footer)$"
)


_CHILD_FIELDS = {
    kind: [f.name for f in reversed(fields(kind)) if not _LAYOUT_FIELDS.search(f.name)]
    for kind in with_subclasses((cst.CSTNode,))
}


def descendants(node: cst.CSTNode, stop: Collection[type] = ()) -> list[cst.CSTNode]:
    """List a node and all below it, parents first, without whitespace and punctuation.

    It does not enter the nodes of the types in `stop`. LibCST's own walk rebuilds each node.
    """
    found: list[cst.CSTNode] = []
    pending: list[Any] = [node]
    while pending:
        current = pending.pop()
        kind = type(current)
        if kind is tuple or kind is list:
            pending.extend(reversed(current))
        elif kind in _CHILD_FIELDS:
            found.append(current)
            if kind not in stop or current is node:
                pending.extend([getattr(current, name) for name in _CHILD_FIELDS[kind]])
    return found


def arguments_of(node: cst.CSTNode) -> Sequence[cst.Arg]:
    """Give a call's arguments. Any other node has none."""
    return node.args if isinstance(node, cst.Call) else ()


def identifiers(node: cst.CSTNode) -> set[str]:
    """Give the names, attributes and string keys in an expression."""
    return {
        part.value if type(part) is cst.Name else literal_text(part) for part in descendants(node)
    }


def has_a_call_argument(node: cst.CSTNode) -> bool:
    return any(type(argument.value) is cst.Call for argument in arguments_of(node))
