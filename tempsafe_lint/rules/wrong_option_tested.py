"""A choice tests a temp-directory option, and then uses a sibling option instead.

Setting only the tested option gives `None` where a path is needed, and setting only the other one
has no effect. It is silent when either arm uses the tested option.

## Bad

```python
def data_directory(args, beside):
    return beside if args.temp_dir is None else args.data_dir
```

## Good

```python
def data_directory(args, beside):
    return beside if args.data_dir is None else args.data_dir
```

## Fix

Unsafe: the test is changed to the option that is used. It may be the use that was mistyped.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.changes import Unprovable
from tempsafe_lint.fixes.editor import Editor
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.fragment import Site
from tempsafe_lint.source.syntax import dotted_name


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for at, subject, when_set, when_unset in trace.decisions:
        tested = dotted_name(subject.node)
        owner = tested.rpartition(".")[0]
        if not owner or not _is_one_value(when_set):
            continue
        used, otherwise = _options(when_set, owner), _options(when_unset, owner)
        if len(used) == 1 and tested not in used | otherwise and not used & otherwise:
            (sibling,) = used
            if words.DIRECTORY_OPTION(sibling.rpartition(".")[2]):
                yield Report(
                    at.site if isinstance(at.site.node, cst.IfExp) else subject,
                    f"this tests `{tested}`, but then uses `{sibling}`",
                    f"With only one of them set, `{sibling}` is ignored, or is used as `None`.",
                    "test the option that is used",
                    fix=partial(_test_instead, subject=subject, option=sibling),
                )


def _is_one_value(arm: Site) -> bool:
    statements = arm.simple_statements
    return not statements or (
        len(statements) == 1 and isinstance(statements[0], cst.Assign | cst.Return)
    )


def _options(arm: Site, owner: str) -> set[str]:
    spelled = map(dotted_name, arm.find(cst.Attribute))
    return {name for name in spelled if name.rpartition(".")[0] == owner}


def _test_instead(editor: Editor, subject: Site, option: str) -> str:
    editor.describe(Unprovable("it may be the use, and not the test, that was mistyped"))
    editor.replace(subject, option)
    return f"test `{option}`"
