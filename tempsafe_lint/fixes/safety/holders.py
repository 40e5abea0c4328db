"""What a connection, an archive or another holder may have in it, or reach besides its file."""

from __future__ import annotations

import re
import sys
from itertools import takewhile

import libcst as cst

from tempsafe_lint.fixes.objects import call_on
from tempsafe_lint.fixes.safety.evidence import Evidence
from tempsafe_lint.fixes.safety.unknown_code import names_own_code, only_computes
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.values import Const, Items, Ref, Resource, Test, Text, Value, name_of
from tempsafe_lint.flow.index.reach import Reach
from tempsafe_lint.flow.index.scopes import Scope
from tempsafe_lint.library import lending
from tempsafe_lint.source.bindings import value_of
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import arguments_of, callee_name, dotted_name, names_in

_RUN_SQL = ("execute", "executemany", "executescript")
_KEEP_A_CALLBACK = ("create_", "set_", "setStream")
_GIVE_THEIR_OWN_LIST = ("infolist", "getmembers")
_FIRST_WORD = re.compile(r"""(?:\w+\(\s*)?\w{0,2}["']+\s*\w+\s""")
_CODED_LETTER = re.compile(r"\\[xuUN01\r\n]")


def is_surely_inside(resource: Resource) -> bool:
    """Whether all of a path below its temp directory is written out, and leads only down."""
    return all(
        any(isinstance(piece, Resource) for piece in path)
        and all(
            isinstance(piece, str) and ".." not in piece
            for piece in takewhile(lambda piece: not isinstance(piece, Resource), reversed(path))
        )
        for path in paths.alternatives(resource.path)
    )


def may_be_a_link(resource: Resource, evidence: Evidence) -> bool:
    """Whether a call may have filled a directory above a file before that was opened."""
    return any(
        use.at.step < resource.created.step
        and use.at.site != resource.site
        and use.callee not in ("os.mkdir", "os.makedirs")
        and (use.access in ("pass", "run") or paths.normal(use.path) != paths.normal(resource.path))
        and any(
            paths.within(paths.normal(resource.path), place)
            for part in (use.path, *use.path.walk())
            for place in paths.alternatives(part)
        )
        for use in evidence.trace.uses
    )


def is_made_from_an_object(resource: Resource) -> bool:
    """Whether a holder of the standard library is given a stream, say, beside its settings."""
    row, call = resource.holder, resource.arguments
    if not row or row.maps or row.call.partition(".")[0] not in sys.stdlib_module_names:
        return False
    path = call.locate(row.argument, row.keyword)
    return not all(_is_a_setting(given.value) for given in call.given if given is not path)


def _is_a_setting(value: Value) -> bool:
    if isinstance(value, Items | Test):
        return all(map(_is_a_setting, value.operands if isinstance(value, Test) else value.parts))
    return isinstance(value, Const | Text) or (isinstance(value, Ref) and name_of(value).isupper())


def is_given_an_object(reach: Reach) -> bool:
    """Whether one of its methods gets more of the standard library than strings and numbers."""
    scope, seen = reach.scope, {reach.binding.text}
    calls = (call_on(touch.site) for touch in reach.touches if touch.member)
    pending = [call.at(given.value) for call in calls if call for given in arguments_of(call.node)]
    pending = [given for given in pending if not _is_a_new_entry(given, scope)]
    if any(names_own_code(given, scope) for given in pending if dotted_name(given.node)):
        return True  # a class or a function, which it may call
    for value in pending:  # it grows
        for call in map(value.at, value.find(cst.Call)):
            callee = scope.callee(call)
            is_standard = callee == "open" or callee.partition(".")[0] in sys.stdlib_module_names
            if is_standard and not only_computes(call, scope):
                return True
        names = set(names_in(value)) - seen
        seen |= names
        binders = (scope.binder(binding) for name in names for binding in scope.bindings(name))
        made = (b.at(v) for b in binders if b and (v := value_of(b.node)))
        pending += (found for found in made if not _gives_a_path(found, scope))
    return False


def may_have_a_bad_entry(resource: Resource, reach: Reach) -> bool:
    """Whether a zip file, which writes its index as it closes, may have an entry that fails."""
    if not resource.holder or not resource.holder.call.startswith("zipfile."):
        return False
    for touch in (t for t in reach.touches if t.member in ("write", "writestr")):
        guard, call = touch.site.enclosing(cst.Try), call_on(touch.site)
        if (
            guard
            and cst.ensure_type(guard.node, cst.Try).handlers
            and not guard.contains(reach.binding)
        ):
            return True
        entries = arguments_of(call.node)[:1] if call and touch.member == "writestr" else ()
        given = (touch.site.at(entry.value) for entry in entries)
        if not all(
            isinstance(e.node, cst.BaseString) or _is_a_new_entry(e, reach.scope) for e in given
        ):
            return True
    return False


def has_open_parts(resource: Resource, reach: Reach) -> bool:
    """Whether code reaches into a holder of the standard library, or gives it a callback."""
    if not resource.holder or resource.holder.call.partition(".")[0] not in sys.stdlib_module_names:
        return False
    plain = {*lending.LABELS, *lending.PLAIN_ATTRIBUTES} - {"size"}  # that of a map is a method
    return any(
        touch.member.startswith(_KEEP_A_CALLBACK)
        or (touch.member in _GIVE_THEIR_OWN_LIST and not _is_only_read(call_on(touch.site)))
        or not (touch.member in plain or _is_called_or_set(touch.site.parent))
        for touch in reach.touches
        if touch.is_direct and touch.member and touch.site.parent
    )


def _is_only_read(call: Site | None) -> bool:
    around = call.parent.node if call and call.parent else None
    return isinstance(around, cst.For | cst.CompFor | cst.Arg)


def _is_called_or_set(member: Site) -> bool:
    outer = member.parent.node if member.parent else None
    return isinstance(outer, cst.Call) or Scope.binder(member) is not None


def _is_a_new_entry(value: Site, scope: Scope) -> bool:
    """Whether an argument is an archive's entry that no code can have changed."""
    return scope.callee(value) in ("tarfile.TarInfo", "zipfile.ZipInfo")


def _gives_a_path(value: Site, scope: Scope) -> bool:
    return scope.callee(value) in ("tempfile.TemporaryDirectory", "tempfile.mkdtemp")


def _runs_unseen_sql(scope: Scope) -> bool:
    """Whether a statement may be an `ATTACH`, since not even its first word is written out."""
    for call in scope.facts.calls:
        for given in call.args[:1] if callee_name(call) in _RUN_SQL else ():
            sql = scope.root.at(given.value)
            sql = scope.sole_value(sql) or sql
            if isinstance(sql.node, cst.SimpleString):
                is_seen = not _CODED_LETTER.search(sql.text)
            else:
                is_one = callee_name(call) != "executescript" and not isinstance(
                    sql.node, cst.IfExp | cst.BooleanOperation
                )
                is_seen = is_one and bool(_FIRST_WORD.match(sql.text))
            if not is_seen:
                return True
    return False


def has_only_views(reach: Reach) -> bool:
    """Whether the variables that are set to None only ever get what is made from the holder."""
    names = {view.binding.text for view in reach.views if view.holds_the_file}
    sources = {reach.binding.text, "None", *(view.binding.text for view in reach.views)}

    def is_a_view(node: cst.CSTNode | None) -> bool:
        if isinstance(node, cst.Tuple | cst.List):
            return all(is_a_view(element.value) for element in node.elements)
        if isinstance(node, cst.IfExp):
            return is_a_view(node.body) and is_a_view(node.orelse)
        if isinstance(node, cst.ListComp):
            return is_a_view(node.elt)
        if isinstance(node, cst.Call):
            return is_a_view(node.func)
        if isinstance(node, cst.Attribute | cst.Subscript | cst.Await):
            return is_a_view(node.expression if isinstance(node, cst.Await) else node.value)
        return dotted_name(node) in sources

    bindings = (b for name in names - {reach.binding.text} for b in reach.scope.bindings(name))
    return all(b and is_a_view(value_of(b.node)) for b in map(Scope.binder, bindings))


def surely_has_its_release(resource: Resource, reach: Reach, evidence: Evidence) -> bool:
    """A suffix does not show that `numpy.load` gives an archive. Asking for a member does."""
    row = evidence.index.library.holder(resource.holder.call) if resource.holder else None
    if not row or not row.archive_suffix or row == resource.holder:
        return True
    parents = (touch.site.parent for touch in reach.touches if touch.is_direct)
    keys = (p.at(p.node.slice[0]) for p in parents if p and isinstance(p.node, cst.Subscript))
    return (
        any(key.find(cst.SimpleString) for key in keys)
        or any(touch.member in ("files", "keys", "items", "values") for touch in reach.touches)
        or evidence.related.says(("savez", "savez_compressed"))
    )


def shares_a_database(resource: Resource, evidence: Evidence) -> bool:
    """Whether a connection may reach more than its file: it attaches one, or is given a URI."""
    module = evidence.index.module
    hits = re.finditer(r"""(?i)attach\b|(?<=["'])file:""", module.text)
    return (
        resource.arguments.find("uri") is not None
        or any(module.code[hit.start()] == '"' for hit in hits)
        or _runs_unseen_sql(evidence.scope)
    )
