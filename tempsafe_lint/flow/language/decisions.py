"""Note the places where the code chooses by whether an option is set."""

import libcst as cst

from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.events import Decision
from tempsafe_lint.library import words
from tempsafe_lint.source.syntax import dotted_name


def note(
    m: Machine, node: cst.CSTNode, test: cst.CSTNode, if_true: cst.CSTNode, if_false: cst.CSTNode
) -> None:
    if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
        note(m, node, test.expression, if_false, if_true)
    elif isinstance(test, cst.Comparison) and dotted_name(test.comparisons[0].comparator) == "None":
        is_set = isinstance(test.comparisons[0].operator, (cst.IsNot, cst.NotEqual))
        note(m, node, test.left, *((if_true, if_false) if is_set else (if_false, if_true)))
    elif (
        isinstance(test, cst.Attribute)
        and words.TEMP_OPTION(test.attr.value)
        and not m.frame.passage
    ):
        sites = map(m.site, (test, if_true, if_false))
        m.record(m.trace.decisions, Decision(m.now(m.site(node)), *sites))
