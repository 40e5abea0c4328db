"""Make a `NamedTemporaryFile` that Windows lets others open."""

from __future__ import annotations

import re
from itertools import pairwise

import libcst as cst

from tempsafe_lint.fixes import lifetime, usage
from tempsafe_lint.fixes.blocks import Block, statement_of
from tempsafe_lint.fixes.editor import Editor, require
from tempsafe_lint.fixes.releasing import close_with_item, release_after_use
from tempsafe_lint.flow.core.lifetimes import holders_of
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import Items, Parent, Resource, Text, literal, name_of
from tempsafe_lint.library import words
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name, names_in, variables

_LONGEST_LINE = 88
_OTHER_USERS = {"chmod", "chown", "fchmod", "fchown", "setfacl"}
_LISTINGS = {"listdir", "scandir", "iterdir", "glob"}
_EXISTENCE_TESTS = {"exists", "isfile", "is_file"}
_SOURCE_SUFFIXES = (
    ".py",
    ".pyx",
    ".js",
    ".ts",
    ".sh",
    ".c",
    ".cpp",
    ".h",
    ".tex",
    ".html",
    ".ipynb",
)
_ENTERS = ("enter_context", "enterContext")


def allow_reopening(editor: Editor, trace: Trace, resource: Resource) -> str:
    call, arguments = resource.created.site, resource.arguments
    require(not arguments.open_ended and len(arguments.positional) <= 6)
    require(not any(argument.star for argument in cst.ensure_type(call.node, cst.Call).args))
    require(
        not any(
            paths.named(m.source) is resource or paths.named(m.target) is resource
            for m in trace.moves
        )
    )
    require(not any(paths.named(removal.path) is resource for removal in trace.removals))
    for given in arguments.given:
        require(not given.keyword.startswith("delete") or given.site.text == "True")
    require(not arguments.find("delete_on_close"))
    _release_holders(editor, trace, resource)
    item = usage.with_item(call)
    closes = {moment.site for moment in trace.closed.get(resource, ())}
    if item and editor.index.settings.target_version >= (3, 12) and closes <= {call}:
        editor.add_arguments(call, "delete_on_close=False")
        return "pass `delete_on_close=False`"
    changes_mode = any(
        use.access == "chmod" and paths.named(use.path) is resource for use in trace.uses
    )
    editor.safe &= not changes_mode and not _has_relatives(trace, resource)
    editor.safe &= not _place_or_time_matters(editor, trace, resource)
    require(not any(isinstance(getattr(value, "value", None), bytes) for value in arguments.values))
    parent = arguments.find("dir")
    maker = editor.spell("tempfile.TemporaryDirectory")
    directory = f"{maker}({f'dir={editor.source(parent.site)}' if parent else ''})"
    statement, outer = statement_of(call), call.parent.parent if call.parent else None
    if item:
        _precede_item(editor, item, resource, directory)
    elif (
        outer
        and isinstance(outer.node, cst.Call)
        and dotted_name(outer.node.func).endswith(_ENTERS)
    ):
        _set_arguments(editor, resource, f"{dotted_name(outer.node.func)}({directory})")
    elif resource in trace.on_self:
        _clean_up_after_test(editor, statement, resource, directory)
    elif lifetime.needs_a_stack(editor, trace, resource, call):
        enter, margin = lifetime.open_stack(editor, trace, resource, call)
        folder = editor.free_name(f"{usage.assigned_name(call)}_dir")
        editor.insert(statement.range[0], f"{folder} = {enter}({directory})\n{margin}")
        _set_arguments(editor, resource, folder)
        lifetime.enclose(editor, call, enter)
    else:
        block, name = Block(editor, call), usage.assigned_name(call)
        last = lifetime.object_lifetime(block, trace, resource, name)
        folder = editor.free_name(f"{name}_dir")
        _set_arguments(editor, resource, folder)
        _assignment_to_with(block, call, last, f"{directory} as {folder}")
    return "create it with `delete=False` in a `TemporaryDirectory`"


def _place_or_time_matters(editor: Editor, trace: Trace, resource: Resource) -> bool:
    """Whether the code may notice that the file is in a private directory, or outlasts `close`."""
    said = editor.index.words_in(editor.scope) if editor.scope else frozenset()
    is_closed_early = any(not usage.with_item(m.site) for m in trace.closed.get(resource, ()))
    looks_in_its_directory = resource in trace.abbreviated or said & _LISTINGS
    return bool(
        _is_given_to_others(resource.site)
        or (resource.directory and looks_in_its_directory)
        or _is_meant_to_lie_beside(trace, resource)
        or _is_source_in_a_chosen_place(resource)
        or (is_closed_early and _is_tested_after_close(trace, resource))
    )


def _is_given_to_others(call: Site) -> bool:
    """Whether a call that changes an owner or a mode is given the file, or what comes of it."""
    scope, item = usage.scope_of(call), usage.with_item(call)
    header = item or statement_of(call)
    stored = [name.value for name in variables(header) if usage.is_store(header.at(name))]
    derived = {"self"}.union(*(usage.dependents(scope, name, lazy_only=False) for name in stored))
    calls = (statement.at(node) for statement in scope for node in statement.find(cst.Call))
    return any(
        derived & names_in(other) and any(word in other.text for word in _OTHER_USERS)
        for other in calls
    )


def _is_meant_to_lie_beside(trace: Trace, resource: Resource) -> bool:
    """Whether it is made beside another file, and is run or given to a call with that file."""
    spelled = paths.pieces(resource.directory) if resource.directory else ()
    neighbours = [piece.child for piece in spelled if isinstance(piece, Parent)]
    for use in trace.uses if neighbours else ():
        if paths.mentions(use.path, resource.path) and use.access in ("pass", "run"):
            aliases = (
                str(key[1]) for key, held in use.at.state.names.items() if held in neighbours
            )
            is_run = use.access == "run" or words.RUNS_CODE(use.callee)
            if is_run or {*aliases, *map(name_of, neighbours)} & names_in(use.at.site):
                return True
    return False


def _is_source_in_a_chosen_place(resource: Resource) -> bool:
    """Code that is put in a certain directory imports or includes its neighbours there."""
    suffix = literal(resource.arguments.get("suffix")) or ""
    place = resource.directory
    return bool(place and not place.tracked and suffix.endswith(_SOURCE_SUFFIXES))


def _is_tested_after_close(trace: Trace, resource: Resource) -> bool:
    close = trace.closed[resource][0].site
    later = close.fragment.text[close.range[1] : close.fragment.end]
    is_made_again = any(
        u.access == "create" and paths.named(u.path) is resource for u in trace.uses
    )
    return is_made_again or any(test in later for test in _EXISTENCE_TESTS)


def _has_relatives(trace: Trace, resource: Resource) -> bool:
    """Whether other paths are made from the name, so that its directory matters."""
    used = [use.path for use in trace.uses] + [removal.path for removal in trace.removals]
    used += [path for move in trace.moves for path in (move.source, move.target)]
    texts = [part for path in used for part in path.walk() if isinstance(part, Text)]
    is_extended = any(
        text.pieces.count(resource) > list(paths.temp_names(text)).count((resource, True))
        and not any(isinstance(piece, Items) for piece in text.pieces)
        for text in texts
    )
    prefix = resource.arguments.find("prefix")
    has_its_own_place = prefix is not None and bool(re.search(r"/|_dir\b", prefix.site.text))
    return is_extended or has_its_own_place or resource in trace.derived


def _release_holders(editor: Editor, trace: Trace, resource: Resource) -> None:
    """Windows could not remove the new directory while something else has the file open."""
    collected = [found.at for found in trace.collections if found.resource is resource]
    holders = {
        other.site: other
        for moment in trace.closed.get(resource) or collected
        for other in holders_of(moment.state, resource.path)
        if other is not resource
    }
    require(not holders or (len(holders) == 1 and usage.with_item(resource.site)))
    for holder in holders.values():
        require(trace.home(holder, "handle")[0].fragment is resource.site.fragment)
        item = usage.with_item(holder.site)
        if item and holder.label == "connect":
            close_with_item(editor, item, resource.site)
        else:
            release_after_use(editor, trace, holder, resource.site)


def _set_arguments(editor: Editor, resource: Resource, folder: str) -> None:
    added = []
    for keyword, value in (("dir", folder), ("delete", "False")):
        if given := resource.arguments.find(keyword):
            editor.replace(editor.extent(given.site), value)
        else:
            added.append(f"{keyword}={value}")
    if added:
        editor.add_arguments(resource.created.site, *added)


def _can_spread(editor: Editor, header: tuple[int, int], growth: int) -> bool:
    """Whether a one-line header would get too long, and may have its items in parentheses."""
    start, end = header
    width = end - editor.text.rfind("\n", 0, start) + growth
    is_new_enough = editor.index.settings.target_version >= (3, 10)
    return is_new_enough and width > _LONGEST_LINE and "\n" not in editor.text[start:end]


def _precede_item(editor: Editor, item: Site, resource: Resource, directory: str) -> None:
    statement = statement_of(item)
    node, own = cst.ensure_type(statement.node, cst.With), cst.ensure_type(item.node, cst.WithItem)
    require(not node.asynchronous)
    name = dotted_name(own.asname.name).rpartition(".")[2] if own.asname else ""
    folder = editor.free_name(f"{name or 'temp'}_dir")
    _set_arguments(editor, resource, folder)
    added = f"{directory} as {folder},"
    extents = [_item_extent(editor, item.at(each)) for each in node.items]
    start = _item_extent(editor, item)[0]
    margin = editor.text[editor.text.rfind("\n", 0, start) + 1 : start]
    is_parenthesised = isinstance(node.lpar, cst.LeftParen)
    growth = len(added) + len(f" , dir={folder}, delete=False")
    if not is_parenthesised and _can_spread(editor, (extents[0][0], extents[-1][1]), growth):
        block = Block(editor, statement)
        inner = f"\n{block.indent}{block.step}"
        editor.replace((statement.range[0], extents[0][0]), f"with ({inner}")
        for (_, end), (following, _) in pairwise(extents):
            editor.replace((end, following), f",{inner}")
        editor.insert(start, f"{added}{inner}")
        editor.insert(extents[-1][1], f",\n{block.indent})")
    elif margin.isspace():
        editor.insert(start, f"{added}\n{margin}" if is_parenthesised else f"{added} \\\n{margin}")
    else:
        editor.insert(start, f"{added} ")


def _item_extent(editor: Editor, item: Site) -> tuple[int, int]:
    node = cst.ensure_type(item.node, cst.WithItem)
    start, end = editor.extent(item.at(node.item))
    return start, editor.extent(item.at(node.asname.name))[1] if node.asname else end


def _assignment_to_with(block: Block, call: Site, last: int, directory: str) -> None:
    editor, statement = block.editor, block.statements[block.index]
    if not _can_spread(editor, statement.range, 2 * len(directory)):
        lifetime.make_with(block, call, last, before=f"{directory}, ")
        return
    inner = f"\n{block.indent}{block.step}"
    start, end = editor.extent(call)
    editor.replace((statement.range[0], start), f"with ({inner}{directory},{inner}")
    editor.insert(end, f" as {usage.assigned_name(call)},\n{block.indent})")
    block.open_with(block.index, last)


def _clean_up_after_test(
    editor: Editor, statement: Site, resource: Resource, directory: str
) -> None:
    """Let a `unittest` case close the file, and then remove its directory."""
    scope, node = editor.scope, statement.node
    require(isinstance(node, cst.Assign) and node.value is resource.created.site.node)
    target = dotted_name(cst.ensure_type(node, cst.Assign).targets[0].target)
    require(scope and scope.owner and target.startswith("self.") and target.count(".") == 1)
    assert scope is not None and scope.owner is not None
    is_test_case = any("TestCase" in base for base in editor.index.classes.bases(scope.owner))
    require(scope.name == "setUp" or (scope.name.startswith("test") and is_test_case))
    folder = editor.free_name(f"{target.partition('.')[2].lstrip('_')}_dir")
    _set_arguments(editor, resource, f"{folder}.name")
    block = Block(editor, statement)
    made = [f"{folder} = {directory}", f"self.addCleanup({folder}.cleanup)"]
    block.rewrite({block.index: made}, {block.index: [f"self.addCleanup({target}.close)"]})
