"""A temp file or `TemporaryDirectory` object stays open until it is collected.

Python warns about it, and on other interpreters, or in a reference cycle, the cleanup comes much
later. `NamedTemporaryFile` warns only from Python 3.14. An object on `self` is reported when no
method releases or registers it, but outside tests only with `--strict` if it deletes itself: it is
then meant to last as long as its owner.

## Bad

```python
import tempfile


def check(build):
    folder = tempfile.TemporaryDirectory()
    build(folder.name)
```

## Good

```python
import tempfile


def check(build):
    with tempfile.TemporaryDirectory() as folder:
        build(folder)
```

## Fix

Safe when no code can run between the new end and the function's: a `with` statement over the rest
of its life, or an `ExitStack` where it is made on one branch. In the `setUp` of a
`unittest.TestCase` it is `addCleanup`, which is unsafe.
"""

from collections.abc import Iterator
from functools import partial

from tempsafe_lint.fixes.lifetime import manage
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report, identity, temp_thing

_OBJECTS = ("NamedTemporaryFile", "TemporaryFile", "TemporaryDirectory")


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    collected = {
        c.resource for c in trace.collections if not (c.at_once and c.resource.self_deleting)
    }
    for resource in trace.resources:
        call, depth = trace.home(resource, "handle")
        is_anothers = resource in trace.object_escaped or resource in trace.from_fixtures
        if resource.kind not in _OBJECTS or depth or is_anothers or resource in trace.optional:
            continue
        if (
            resource.is_directory and not resource.self_deleting
        ) or resource.created.context.expects_failure:
            continue
        is_an_attribute = resource in trace.owned_by_self
        maker = resource.created.functions[0]
        in_a_test = roles.is_test_code(maker) or roles.is_run_as_a_test(index, maker)
        in_a_test |= index.is_a_test_file
        if is_an_attribute and resource.self_deleting and not (in_a_test or index.settings.strict):
            continue  # it is meant to last as long as its owner
        is_kept = resource in collected or is_an_attribute
        advice = (
            "register its cleanup, or do it in `tearDown`"
            if in_a_test
            else "release it in a `close()` method"
        )
        statuses = (end.statuses.get(resource) for end in trace.ends)
        is_closed = trace.closed.get(resource) or any(s and s.inner_closed for s in statuses)
        if is_kept and not is_closed:
            action = "cleaned up" if resource.is_directory else "closed"
            yield Report(
                call,
                f"{temp_thing(resource, call)} is only {action} when it is collected",
                "That gives a ResourceWarning, and may happen late or never.",
                advice if is_an_attribute else "use a `with` statement",
                fix=partial(manage, trace=trace, resource=resource, call=call),
                about=[identity(resource)],
            )
