"""What pytest and unittest expect or skip."""

from __future__ import annotations

from tempsafe_lint.flow.core import conditions
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import FALSE, Test, Value, Wrapper
from tempsafe_lint.flow.models.registry import models


@models("pytest.raises")
def _raises(m: Machine, call: Arguments) -> Value:
    return Wrapper("raises")


@models("pytest.mark.skipif", "pytest.mark.xfail", "unittest.skipIf", "unittest.skipUnless")
def _skip(m: Machine, call: Arguments) -> Value:
    condition = call.get(0) or FALSE
    return Test(
        "skips", (conditions.negation(condition) if "Unless" in call.callee else condition,)
    )
