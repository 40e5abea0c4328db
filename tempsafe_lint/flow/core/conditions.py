"""Decide truth values, and note what each outcome shows."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.state import State
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    TEMP_ROOT,
    TRUE,
    WORKING_DIRECTORY,
    Choice,
    Const,
    Items,
    Origin,
    Ref,
    Symbol,
    Test,
    Text,
    Value,
    default_of,
    literal,
    name_of,
    options_of,
    origin_of,
)
from tempsafe_lint.library import words
from tempsafe_lint.library.calls import LISTINGS

_LISTINGS = LISTINGS | {"any", "list", "len"}
_SAY_NOTHING_OF_OWNERS = frozenset({"islink", "is_symlink", "isinstance", "isabs", "hasattr"})


def negation(value: Value) -> Value:
    if isinstance(value, Const):
        return Const(not value.value)
    return Test("not", (value,))


def is_none(value: Value) -> Value:
    options = options_of(value)
    if any(isinstance(option, (Symbol, Ref)) for option in options):
        return Test("is None", (value,))
    if NONE not in options:
        return FALSE
    return TRUE if len(options) == 1 else Test("is None", (value,))


def equal(left: Value, right: Value) -> Value:
    if NONE in (left, right):
        return is_none(right if left == NONE else left)
    if left == right or (isinstance(left, Const) and isinstance(right, Const)):
        return Const(left == right)
    if isinstance(right, Const) and isinstance(right.value, bool):
        return left if right.value else negation(left)
    if right == Const(""):
        return negation(left)
    if left.tracked or right.tracked:
        is_open = any(isinstance(side, (Items, Symbol, Choice)) for side in (left, right))
        return (
            Test("==", (left, right))
            if is_open
            else Const(paths.normal(left) == paths.normal(right))
        )
    return platforms.compare(left, right, membership=False) or Test("==", (left, right))


def ordered(operator: str, left: Value, right: Value) -> Value:
    """Model `<` and its like. Of tuples only the first members are read, as in a version test."""
    if isinstance(left, Items) and isinstance(right, Items) and left.values and right.values:
        is_prefix = len(right.values) == 1 < len(left.values)
        ours, theirs = left.values[0], right.values[0]
        if isinstance(ours, Const) and isinstance(theirs, Const):
            if ours == theirs and (is_prefix or right.values[1:] == (Const(0),)):
                return Const(operator.startswith("Greater"))
            left, right = (left, right) if ours == theirs else (ours, theirs)
    if isinstance(left, Const) and isinstance(right, Const):
        first, second = left.value, right.value
        if isinstance(first, int) and isinstance(second, int):
            is_equal = first == second and operator.endswith("Equal")
            return Const(is_equal or (first > second if "Greater" in operator else first < second))
    return Test(operator, (left, right))


def contains(container: Value, member: Value) -> Value:
    if isinstance(container, Items) and container.complete and isinstance(member, Const):
        listed = container.keys if container.kind == "dict" else container.values
        if (listed or container.kind == "dict") and all(
            isinstance(entry, Const) for entry in listed
        ):
            return Const(member in listed)
    return platforms.compare(member, container, membership=True) or Test("in", (member, container))


def decide(m: Machine, value: Value) -> bool:
    """Give a value's truth on this path. If it can have either, fork."""
    if isinstance(value, Text) and _known(m, value) is None:
        value = value.parts[0]
    value = platforms.by_name(value) or value
    if isinstance(value, Test) and value.operator == "not":
        return not decide(m, value.operands[0])
    outcome = _known(m, value)
    if outcome is None:
        outcome = m.choose(lambda: (True, False))
        if not isinstance(value, Items):
            assume(m, value, outcome)
    _learn(m, value, outcome)
    return outcome


def exists(state: State, path: paths.Pieces) -> bool | None:
    """Say what a test on this route has shown of a path, if there was one."""
    outcomes = [
        truth
        for fact, truth in state.facts.items()
        if isinstance(fact, Test) and fact.operator in ("exists", "is file")
        if paths.normal(fact.operands[0]) == path
    ]
    return any(outcomes) if outcomes else None


def assume(m: Machine, fact: Hashable, outcome: bool) -> None:
    m.state.facts = {**m.state.facts, fact: outcome}


def forget(m: Machine, test: Value) -> None:
    """Drop what an earlier test of the same thing has shown, unless it is about the platform."""
    while isinstance(test, Test) and test.operator == "not":
        test = test.operands[0]
    is_lasting = test == platforms.WINDOWS or (
        isinstance(test, Test) and test.operator == "other platform"
    )
    if not is_lasting and test in m.state.facts:
        m.state.facts = {fact: truth for fact, truth in m.state.facts.items() if fact != test}


def forget_about(m: Machine, changed: Symbol) -> None:
    """Drop what is known of an object's attributes and items, once its method has been called."""

    def is_stale(fact: Hashable) -> bool:
        if isinstance(fact, Test) and fact.operator in ("has", "in"):
            return changed in fact.operands
        parts = fact.operands if isinstance(fact, Test) else (fact,)
        return any(
            isinstance(p, Symbol) and p.base is changed and p.arguments is None for p in parts
        )

    if any(map(is_stale, m.state.facts)):
        m.state.facts = {fact: truth for fact, truth in m.state.facts.items() if not is_stale(fact)}


def _known(m: Machine, value: Value) -> bool | None:
    facts = m.state.facts
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Items):
        return True if value.tracked or (value.values and value.complete) else None
    if isinstance(value, Text):
        is_bare = len(value.pieces) == 1 and value.form != "Path" and not value.tracked
        return (
            None
            if is_bare and value.parts and value.pieces[0] not in (WORKING_DIRECTORY, TEMP_ROOT)
            else True
        )
    if not isinstance(value, (Symbol, Choice, Test, Ref)):
        return True
    if value in facts:
        return facts[value]
    if isinstance(value, Test):
        if value.operator == "is None" and facts.get(value.operands[0]):
            return False
        if value.operator == "other platform" and facts.get(platforms.WINDOWS):
            return False
        return None
    return False if facts.get(Test("is None", (value,))) else None


def _learn(m: Machine, value: Value, outcome: bool) -> None:
    state = m.state
    if value == platforms.WINDOWS:
        state.windows &= outcome
    elif isinstance(value, Test) and value.operator == "other platform":
        if outcome:
            state.windows = False
            assume(m, platforms.WINDOWS, False)
    elif not m.index.relevance.may_remove_trees or state.guards is None:
        return
    elif isinstance(value, Test) and value.operator in ("exists", "is file"):
        path = paths.normal(value.operands[0])
        for directory in _marked_by(path) if outcome else ():
            state.guard(directory)
        if outcome and isinstance(value.operands[0], Symbol):
            assume(m, value.operands[0], True)  # an empty string names nothing
        if not outcome and value.operator == "exists":  # there is nothing to lose
            state.guard(path)
        if value.operator == "exists":
            state.found = state.found | {path} if outcome else state.found - {path}
    elif _shows_consent(value, outcome):
        state.guards = None
    elif not (outcome and name_of(value) in _LISTINGS):
        for examined in _examined(value):
            state.guard(paths.normal(examined))


def learn_from_name(m: Machine, variable: str, outcome: bool) -> None:
    """Go by a variable's name, where its value is computed and has none."""
    if _shows_consent(Symbol(variable), outcome):
        m.state.guards = None


def _marked_by(marker: paths.Pieces) -> Iterator[paths.Pieces]:
    """Yield the directories of which a file inside, or named after them, may be a marker."""
    yield paths.split(marker)[0]
    for piece in marker if len(marker) > 1 else ():
        if isinstance(piece, Symbol):
            yield (
                paths.normal(piece.base)
                if piece.name in ("basename", "name", "stem") and piece.base
                else (piece,)
            )


def _shows_consent(value: Value, outcome: bool) -> bool:
    symbols = _symbols(value)
    if any(symbol.origin is Origin.ANSWER for symbol in symbols):
        return True
    if isinstance(value, Choice):
        flags = [option in (TRUE, FALSE) for option in value.options]
        return (
            (outcome and any(flags))
            or all(flags)
            or any(_shows_consent(o, outcome) for o in value.options)
        )
    if isinstance(value, Test) and value.operator == "==" and outcome:
        variables = (s for s in value.operands if origin_of(s) is Origin.ENVIRONMENT)
        said = [*map(name_of, variables), *(literal(s) or "" for s in value.operands)]
        return any(map(words.OPT_IN, said))
    if isinstance(value, Test) and value.operator in ("in", "has") and outcome:
        is_an_option = Origin.OPTIONS in map(origin_of, value.operands)
        return is_an_option and any(words.OPT_IN(literal(o) or "") for o in value.operands)
    if not isinstance(value, (Symbol, Ref)):
        return False
    default, name = default_of(value), name_of(value)
    if words.NEGATION(name) and words.TEMPORARY(name):
        return not outcome  # as `keep_temp` does, it says that the directory is temporary
    if (
        any(symbol.name.isupper() and symbol is not value for symbol in symbols)
        and origin_of(value) is Origin.UNKNOWN
    ):
        return False  # an entry of the module's own table is not the user's choice
    if name == "exist_ok" and default != TRUE:
        return outcome
    if default in (TRUE, FALSE):
        return outcome != (default == TRUE) and (outcome or words.NEGATION(name))
    is_given = origin_of(value) not in (None, Origin.UNKNOWN)
    is_a_path = words.DIRECTORY(name) and not (is_given and words.ASKS_TO_WIPE(name))
    return outcome and words.OPT_IN(name) and not (words.NEGATION(name) or is_a_path)


def _symbols(value: Value) -> list[Symbol]:
    """List the symbols in a test or a call, down to a few levels."""
    found: list[Symbol] = []
    level: list[Value | None] = [value]
    for _ in range(5):
        inner: list[Value | None] = []
        for part in level:
            if isinstance(part, Symbol):
                found.append(part)
                inner += (part.base, *(part.arguments or ()))
            elif isinstance(part, Test):
                inner += part.operands
        level = inner
    return found


def _examined(value: Value) -> Iterator[Value]:
    """Yield what the calls in a test have looked at. Any such look may prove whose a path is."""
    for symbol in _symbols(value):
        if symbol.arguments is not None and symbol.name not in _SAY_NOTHING_OF_OWNERS:
            yield from symbol.arguments
            if symbol.base:
                yield symbol.base
