"""Find what is not known to be ordinary, in the code that may run together with a fix."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterator

import libcst as cst

from tempsafe_lint.fixes.safety import hidden_code, ordinary
from tempsafe_lint.fixes.safety.evidence import Doubts, Evidence
from tempsafe_lint.fixes.safety.related import Related
from tempsafe_lint.flow.index.memoize import memoized
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.flow.index.scopes import Scope
from tempsafe_lint.library import lending
from tempsafe_lint.library.calls import OPENERS
from tempsafe_lint.source.bindings import value_of
from tempsafe_lint.source.fragment import Site, with_subclasses
from tempsafe_lint.source.syntax import (
    arguments_of,
    callee_name,
    descendants,
    dotted_name,
    literal_text,
    names_in,
)

_ATTRIBUTES = re.compile(r"(?:\s*\.\s*\w+)*")
_A_STRING = re.compile(r'\w+ *= *"+\s*')
_SPECIAL = re.compile(r"__\w+__")
_TELLING_STRING = re.compile(r"/proc/|/dev/fd\b|\b(?:lsof|fuser|__del__)\b")
"""It names the table of descriptors, or a finaliser."""
_PLAIN_NODES = with_subclasses(
    (
        *(cst.Name, cst.BaseNumber, cst.BaseString, cst.BaseFormattedStringContent, cst.Ellipsis),
        *(cst.Tuple, cst.List, cst.Set, cst.Dict, cst.BaseElement, cst.BaseDictElement),
        *(cst.Attribute, cst.Subscript, cst.SubscriptElement, cst.BaseSlice, cst.Call, cst.Arg),
        *(cst.BinaryOperation, cst.BooleanOperation, cst.UnaryOperation, cst.IfExp),
        *(cst.Comparison, cst.ComparisonTarget, cst.BaseComp, cst.CompFor, cst.CompIf),
        *(cst.BaseBinaryOp, cst.BaseBooleanOp, cst.BaseUnaryOp, cst.BaseCompOp, cst.BaseAugOp),
        *(cst.Expr, cst.Assign, cst.AssignTarget, cst.AnnAssign, cst.Annotation, cst.AugAssign),
        *(cst.Pass, cst.Return, cst.Raise, cst.From, cst.Assert, cst.Break, cst.Continue),
        *(cst.If, cst.Else, cst.For, cst.While, cst.Try, cst.ExceptHandler, cst.Finally),
        *(cst.AsName, cst.SimpleStatementLine, cst.BaseSuite),
    )
)
_STACKS = ("contextlib.ExitStack", "contextlib.AsyncExitStack")
_OPEN_NOTHING = (
    ordinary.COMPUTING_BUILTINS
    | ordinary.PATH_FUNCTIONS
    | ordinary.TAKE_A_DESCRIPTOR
    | {"os.remove", "os.unlink", "os.rmdir", "os.chdir", "os.chmod", "shutil.rmtree"}
    | {"os.listdir", "pathlib.Path"}
)


def of_surroundings(evidence: Evidence) -> Doubts:
    """Every verdict rests on this: all that may run with the function is ordinary."""
    if name := _first_unknown(evidence.index, evidence.related):
        yield f"code that uses `{name}` may notice the change"


@memoized
def _first_unknown(index: ModuleIndex, related: Related) -> str:
    return next(_unknown_names(index, related), "")


def _unknown_names(index: ModuleIndex, related: Related) -> Iterator[str]:
    module = index.module
    yield from _respelled_names(index, None)
    for word in sorted(related.words):
        is_special = _SPECIAL.fullmatch(word) and word not in ordinary.SPECIAL_NAMES
        if (is_special and not _is_metadata(word, index)) or word in ordinary.EXCEPTIONS:
            yield word
        elif word in module.imports:
            yield from _unknown_members(word, index, related)
        elif word in ordinary.OTHER_BUILTINS:
            yield from (word for at in related.mentions(word) if module.text[at - 1] != ".")
    yield from (name for name, offset in _signs(index, None) if related.contains(offset))
    for entry in module.imports.get("*", ()):
        package = entry.target.partition(".")[0]
        is_known = package == "tempfile" or _is_ordinary(entry.target)
        if package in sys.stdlib_module_names and not is_known:
            yield f"from {package} import *"
    for name in sorted(ordinary.TELL_MORE):
        members = (at for at in related.mentions(name) if module.text[at - 1] == ".")
        yield from (name for at in members if module.text[at + len(name)] not in "(.")
    for name in ("stat", "lstat", "fstat"):
        yield from (name for call in related.calls_of(name) if not _asks_for_a_plain_field(call))
    yield from ("dir" for call in related.calls_of("dir") if not arguments_of(call.node))
    yield from ("type" for call in related.calls_of("type") if len(arguments_of(call.node)) == 3)
    yield from ("getattr" for call in related.calls_of("getattr") if _calls_any_member(call))
    if related.says(("ExitStack", "AsyncExitStack")):  # what is pushed is a handler
        yield from (name for name in ("push", "push_async_exit") if related.says([name]))
    if related.says(["except"]):  # an `AttributeError` has the object that was asked
        yield from (".obj" for at in related.mentions("obj") if module.text[at - 1] == ".")
    yield from hidden_code.acting_unseen(index, related)


def _calls_any_member(lookup: Site) -> bool:
    """Whether it is `getattr(x, name)(...)`, with a name that is not written out."""
    outer = lookup.parent.node if lookup.parent else None
    is_called = isinstance(outer, cst.Call) and outer.func is lookup.node
    return is_called and not any(literal_text(a.value) for a in arguments_of(lookup.node)[1:2])


def _is_metadata(name: str, index: ModuleIndex) -> bool:
    """Whether the module only gives a special name a string, as it does with `__date__`."""
    lines = index.module.assignments(None).get(name, ())
    return bool(lines) and all(_A_STRING.fullmatch(index.module.code, *line) for line in lines)


@memoized
def _signs(index: ModuleIndex, _: None) -> list[tuple[str, int]]:
    """Place the methods that run where no call is written, and the strings that tell of more."""
    module = index.module
    special = (found for found in module.outline.definitions if _SPECIAL.fullmatch(found.name))
    strings = (
        hit for hit in _TELLING_STRING.finditer(module.text) if module.code[hit.start()] == '"'
    )
    return [
        *(
            (found.name, found.end - 1)
            for found in special
            if found.name not in ordinary.CALLED_IN_SIGHT
        ),
        *((hit[0], hit.start()) for hit in strings),
    ]


@memoized
def _respelled_names(index: ModuleIndex, _: None) -> list[str]:
    """List the names that Python reads as other letters, and that no search of the text finds."""
    module = index.module
    words = () if module.text.isascii() else module.words(0, len(module.code))
    return sorted(w for w in words if w.isidentifier() and not unicodedata.is_normalized("NFKC", w))


def _unknown_members(name: str, index: ModuleIndex, related: Related) -> Iterator[str]:
    """Yield the uses of an import that are not ordinary, or that bind it or a member anew."""
    module = index.module
    targets = {t for t in related.targets(name) if t.partition(".")[0] in sys.stdlib_module_names}
    for at in related.mentions(name) if targets else ():
        if module.text[at - 1] == ".":
            continue
        rest = _ATTRIBUTES.match(module.text, at + len(name))
        assert rest is not None
        members = "".join(rest[0].split())
        last = f"{name}{members}".rpartition(".")[2]
        if not members and module.text.endswith("hasattr(", 0, at):
            continue
        for dotted in sorted(target + members for target in targets):
            is_watched = dotted in (*ordinary.TAKE_A_DESCRIPTOR, "os.stat", "os.lstat")
            is_passed_on = is_watched and module.text[rest.end()] != "("
            if (
                is_passed_on
                or hidden_code.is_a_callback(index, dotted, at, rest.end())
                or not _is_ordinary(dotted)
                or (
                    dotted not in ordinary.SETTINGS
                    and module.may_be_bound(rest.end() - len(last), last)
                    and _is_bound(index, at, name + members)
                )
            ):
                yield dotted


def _is_ordinary(dotted: str) -> bool:
    parts = dotted.split(".")
    if any(part.startswith("_") or part in ("os", "sys") for part in parts[1:]):
        return False
    above = [".".join(parts[:length]) for length in range(2, len(parts) + 1)]
    if not ordinary.EXCEPTED_MODULES.isdisjoint(above):
        return False
    return parts[0] in ordinary.MODULES or not ordinary.MEMBERS.isdisjoint(above)


def _is_bound(index: ModuleIndex, offset: int, dotted: str) -> bool:
    for _, facts in index.facts_around([offset]):
        stores = facts.stores.get(dotted.rpartition(".")[2], ())
        binders = (Scope.binder(facts.site.at(n)) for n in facts.bindings.get(dotted, ()))
        if any(dotted_name(store.target) == dotted for store in stores) or not all(
            binder and isinstance(binder.node, cst.ImportAlias) for binder in binders
        ):
            return True
    return False


def _asks_for_a_plain_field(call: Site) -> bool:
    """Printing the whole result is plain too, since it differs from run to run."""
    asked = call.parent.node if call.parent else None
    if isinstance(asked, cst.Arg) and (outer := call.enclosing(cst.Call)):
        return callee_name(cst.ensure_type(outer.node, cst.Call)) == "print"
    return isinstance(asked, cst.Attribute) and asked.attr.value in ordinary.STATUS_FIELDS


def is_indifferent(site: Site, scope: Scope) -> bool:
    """Whether a statement or a clause only computes, or writes: it locks and reads no file."""
    if isinstance(site.node, cst.WithItem):
        item = site.at(site.node.item)
        is_an_empty_stack = scope.callee(item) in _STACKS and not site.node.asname
        return is_an_empty_stack or scope.is_a_plain_file(item)
    if names_own_code(site, scope) or names_deferred_code(site, scope):
        return False
    return all(type(node) in _PLAIN_NODES for node in descendants(site.node)) and all(
        only_computes(site.at(call), scope) for call in site.find(cst.Call)
    )


def names_own_code(site: Site, scope: Scope) -> bool:
    """Whether a node may name a helper, a callback or a property of the module's."""
    own = {found.name for found in scope.index.module.outline.definitions}
    imports, members = scope.index.module.imports, site.find(cst.Attribute)
    imported = {
        member.attr
        for member in members
        if (root := dotted_name(member.value)) in imports and scope.meaning(root)
    }
    return not own.isdisjoint(name.value for name in site.find(cst.Name) if name not in imported)


def names_deferred_code(site: Site, scope: Scope) -> bool:
    """Whether a node names a variable that may run code when it is used, as an iterator does."""
    pending = list(dict.fromkeys(names_in(site)))
    for name in pending:  # it grows
        binders = filter(None, map(scope.binder, scope.bindings(name)))
        for value in (b.at(found) for b in binders if (found := value_of(b.node))):
            calls = map(value.at, value.find(cst.Call))
            if value.find(cst.GeneratorExp, cst.Lambda) or any(_defers(c, scope) for c in calls):
                return True
            pending += [other for other in dict.fromkeys(names_in(value)) if other not in pending]
    return False


def _defers(call: Site, scope: Scope) -> bool:
    callee, name = scope.callee(call), callee_name(cst.ensure_type(call.node, cst.Call))
    own = (found for found in scope.index.module.outline.definitions if found.name == name)
    return callee.partition(".")[0] in ("map", "filter", "iter", *ordinary.CALLING_MODULES) or any(
        not found.is_class and scope.index.is_generator(found) for found in own
    )


def only_computes(call: Site, scope: Scope) -> bool:
    node = cst.ensure_type(call.node, cst.Call)
    callee, name = scope.callee(call), callee_name(node)
    if callee in _OPEN_NOTHING or callee.partition(".")[0] in ordinary.COMPUTING_MODULES:
        return True
    if callee in OPENERS:  # it starts the file anew
        return [literal_text(given.value) for given in node.args[1:2]] in (["w"], ["wb"])
    if not isinstance(node.func, cst.Attribute):
        return callee.endswith("Error")
    is_of_a_module = callee.partition(".")[0] in sys.stdlib_module_names - {"logging", "sys"}
    return not is_of_a_module and name in (*ordinary.DATA_METHODS, *lending.ASSERTIONS, "close")
