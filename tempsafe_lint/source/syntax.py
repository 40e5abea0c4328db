"""Small questions about LibCST nodes."""

from collections.abc import Iterator, Sequence

import libcst as cst

from tempsafe_lint.source.fragment import Site


def dotted_name(node: cst.CSTNode | None) -> str:
    """Spell `a.b.c`, or return an empty string for any other expression."""
    if type(node) is cst.Name:
        return node.value
    if type(node) is cst.Attribute and (owner := dotted_name(node.value)):
        return f"{owner}.{node.attr.value}"
    return ""


def variables(site: Site) -> list[cst.Name]:
    """List the names at or below a node, but for those of attributes and keywords."""
    found = []
    for name in site.find(cst.Name):
        parent = site.fragment.parent(name)
        if name is not getattr(parent, "attr", None) and name is not getattr(
            parent, "keyword", None
        ):
            found.append(name)
    return found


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
    text = text[quote:-quote][:1000]
    if "b" in prefix.lower():
        return text.encode(errors="replace")
    return text if "r" in prefix.lower() else text.replace("\\\\", "\\")


def descendants(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Walk a small tree, without the cost of laying out its whole piece."""
    yield node
    for child in node.children:
        yield from descendants(child)


def arguments_of(node: cst.CSTNode) -> Sequence[cst.Arg]:
    """Give a call's arguments. Any other node has none."""
    return node.args if isinstance(node, cst.Call) else ()
