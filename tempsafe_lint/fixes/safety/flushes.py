"""When what is written may reach its file earlier than it did."""

from __future__ import annotations

import libcst as cst

from tempsafe_lint.fixes.objects import (
    call_on,
    gives_only_the_path,
    member_of,
    variable_for,
)
from tempsafe_lint.fixes.safety.evidence import (
    Doubts,
    Evidence,
    is_a_known_place,
    may_open_to_write,
)
from tempsafe_lint.fixes.safety.unknown_code import names_own_code, only_computes
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Use
from tempsafe_lint.flow.domain.values import Resource
from tempsafe_lint.flow.index.reach import derived_names
from tempsafe_lint.flow.index.scopes import Scope, scope_of, statement_around
from tempsafe_lint.library import lending
from tempsafe_lint.library.calls import (
    OPENERS,
    ROW_WRITERS,
)
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import (
    arguments_of,
    callee_name,
    dotted_name,
    literal_text,
    names_in,
)

EMPTY = ('""', "''", 'b""', "b''", "bytes()", "str()", "[]", "0", "assertFalse")
_BELOW_THE_BUFFER = ("fileno", "buffer", "raw", "file")
_READING_METHODS = lending.READING_METHODS | {"read_text", "read_bytes", "stat"}
_COPIERS = ("shutil.copy", "shutil.copy2", "shutil.copyfile")
_WRITE_BY_NUMBER = ("os.write", "os.pwrite", "os.ftruncate")
_MAY_WRITE_ANYWHERE = ("write", "debug", "info", "warning", "error", "exception", "add", "update")


def of_earlier_flush(resource: Resource, name: str, place: Site, evidence: Evidence) -> Doubts:
    """By its name the file may only be read, and by code that does not test what it finds."""
    named = [use for use in evidence.trace.uses if paths.named(use.path) is resource]
    runs = [
        use
        for use in evidence.trace.uses
        if use.access in ("run", "pass") and paths.mentions(use.path, resource.path)
    ]
    reads = [
        *(t.at for t in evidence.trace.transfers if t.resource is resource and t.action == "read"),
        *(use.at for use in named),
    ]
    is_read_later = any(run.at.step < read.step for run in runs for read in reads)
    is_lent = runs and (is_read_later or _is_kept(resource, evidence))
    if is_lent or not _has_a_listed_sequel(resource, name, place, evidence):
        yield "other code may write to the file, and the order of the writes changes"
    reopened = (
        use
        for use in evidence.trace.uses
        if use.at.step > resource.created.step
        and use.at.site != resource.site
        and paths.normal(use.path) == paths.normal(resource.path)
    )
    if any(use.access == "write" or _opens_to_write(use) for use in (*named, *reopened)):
        yield "the file is also written by its name, and the order of the writes changes"
    if _may_be_written_unseen(name, evidence) or _has_another_descriptor(resource, evidence):
        yield "the file may also be written in another way, and the order of the writes changes"
    if branches_on(name, place, evidence.scope):
        yield "the code may expect the file to be empty"


def _has_a_listed_sequel(resource: Resource, name: str, place: Site, evidence: Evidence) -> bool:
    """Whether the code from a write on only computes and reads, and then hands the file over.

    Any other step may write to the file. After one, nothing may look at it again.
    """
    scope = evidence.scope
    found = map(scope.root.at, scope.root.find(cst.Call, cst.Yield, cst.Await))
    steps = [step for step in found if step.range[0] > place.range[0] and step != resource.site]
    reads = [step for step in steps if _only_reads(step, scope)]
    others = [s for s in steps if s not in reads and not _writes_no_other_way(s, name, scope)]
    blocks = (
        around for around in place.ancestors() if _may_act_as_it_ends(around, resource, scope)
    )
    if any(read.range[0] > block.range[1] for block in blocks for read in reads):
        return False
    if not others:
        return True
    first = min(others, key=lambda step: step.range[1])
    if _is_kept(resource, evidence) or any(read.range[1] > first.range[1] for read in reads):
        return False
    return resource.self_deleting or len(set(map(statement_around, others))) == 1


def _may_act_as_it_ends(block: Site, resource: Resource, scope: Scope) -> bool:
    """Whether it is a `with` of more than files, and has begun after the file was made."""
    items = block.node.items if isinstance(block.node, cst.With) else ()
    later = (block.at(i.item) for i in items if block.at(i).range[0] > resource.site.range[1])
    return not all(map(scope.is_a_plain_file, later))


def _only_reads(step: Site, scope: Scope) -> bool:
    node, callee = step.node, scope.callee(step)
    if not isinstance(node, cst.Call) or names_own_code(step.at(node.func), scope):
        return False
    if callee in _COPIERS:
        return any(literal_text(target.value) for target in node.args[1:2])
    if callee in OPENERS:
        return not may_open_to_write(step)
    return isinstance(node.func, cst.Attribute) and callee_name(node) in _READING_METHODS


def _writes_no_other_way(step: Site, name: str, scope: Scope) -> bool:
    """Whether a call only computes, or is a method of the file's own object or of a view of it."""
    node = step.node
    if not isinstance(node, cst.Call) or names_own_code(step.at(node.func), scope):
        return False
    receiver = node.func.value if isinstance(node.func, cst.Attribute) else None
    made = scope.sole_value(step.at(receiver)) if isinstance(receiver, cst.Name) else None
    is_a_view = made and scope.callee(made) in ROW_WRITERS and name in names_in(made)
    if dotted_name(receiver) == name or is_a_view:
        return True
    if scope.callee(step) in _WRITE_BY_NUMBER:
        return False
    if scope.callee(step) in (*lending.WRITE_TO_IT, "pprint.pprint", "pprint.pp"):
        streams = [a for a in node.args if dotted_name(a.keyword) in ("file", "fp", "stream")]
        streams += node.args[1:2] if scope.callee(step) != "print" and not streams else ()
        if any(dotted_name(a.value) not in (name, "sys.stdout", "sys.stderr") for a in streams):
            return False
    return only_computes(step, scope) and callee_name(node) not in ("open", *_MAY_WRITE_ANYWHERE)


def _may_be_written_unseen(name: str, evidence: Evidence) -> bool:
    """Whether code may write past the buffer, or by a name that it has computed or found."""
    scope = evidence.scope
    members = {member_of(mention) for mention in scope.mentions(name)}
    if not members.isdisjoint(_BELOW_THE_BUFFER):
        return True
    if evidence.related.says(lending.LISTINGS, elsewhere=True) or evidence.related.says(
        lending.LINKS
    ):
        return True
    lists = evidence.related.says(lending.LISTINGS)
    derived = derived_names(scope, name, lazy_only=True) | {name.partition(".")[0]}
    writes = (use for use in evidence.trace.uses if use.access == "write" or _opens_to_write(use))
    return any(
        not is_a_known_place(use.path, evidence.trace)
        and (lists or not derived.isdisjoint(names_in(use.argument)))
        for use in writes
    )


def _has_another_descriptor(resource: Resource, evidence: Evidence) -> bool:
    """Whether a descriptor of the file serves for more than to make this object, or be closed."""
    for other in evidence.trace.resources:
        if other.is_a_descriptor and paths.mentions(resource.path, other.path):
            call = evidence.trace.home(other, "handle")[0]
            scope, variable = scope_of(evidence.index, call), variable_for(other, call)
            if not variable or not isinstance(variable.node, cst.Name):
                if not gives_only_the_path(call, scope):
                    return True
            elif any(
                not taker or (taker != resource.site and scope.callee(taker) != "os.close")
                for taker in map(call_on, scope.reads_of(variable))
            ):
                return True
    return False


def _is_kept(resource: Resource, evidence: Evidence) -> bool:
    """Whether a file is not seen to go, by itself or with its directory."""
    if resource.self_deleting:
        return False
    holding = (resource.path, resource.directory)
    temps = {paths.named(path) for path in holding if path} - {None}
    return not any(paths.named(removal.path) in temps for removal in evidence.trace.removals)


def _opens_to_write(use: Use) -> bool:
    keywords = (dotted_name(given.keyword) for given in arguments_of(use.at.site.node))
    has_a_mode = use.callee in OPENERS or "mode" in keywords
    return use.callee == "os.truncate" or (has_a_mode and may_open_to_write(use.at.site))


def branches_on(name: str, statement: Site, scope: Scope) -> bool:
    """Whether code from a statement on tests anything that is computed from a variable."""
    results = derived_names(scope, name)
    facts = scope.facts
    branches: list[cst.If | cst.IfExp | cst.While]
    branches = [*facts.find(cst.If), *facts.find(cst.IfExp), *facts.find(cst.While)]
    for branch in branches:
        test = scope.root.at(branch.test)
        is_a_reading_loop = isinstance(branch, cst.While) and (
            test.find(cst.NamedExpr) or name not in names_in(test)
        )
        is_later = test.range[1] > statement.range[0]
        is_harmless = is_a_reading_loop or _expects_content(test)
        if is_later and not is_harmless and not results.isdisjoint(names_in(test)):
            return True
    judged = [branch.test for branch in branches]
    others = (
        *(choice.left for choice in facts.find(cst.BooleanOperation) if choice not in judged),
        *(match.subject for match in facts.find(cst.Match)),
        *(clause.test for clause in facts.find(cst.CompIf)),
    )
    return any(
        test.range[1] > statement.range[0] and not results.isdisjoint(names_in(test))
        for test in map(scope.root.at, others)
    )


def _expects_content(test: Site) -> bool:
    """Whether a test is `... == literal`, with a literal that an empty file does not give."""
    parts = test.node.comparisons if isinstance(test.node, cst.Comparison) else ()
    return (
        len(parts) == 1
        and isinstance(parts[0].operator, cst.Equal)
        and isinstance(parts[0].comparator, cst.Integer | cst.SimpleString)
        and test.at(parts[0].comparator).text not in EMPTY
    )
