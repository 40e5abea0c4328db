"""A class releases its file or temp directory only in `__del__`.

`__del__` runs late when the object is in a cycle or a traceback, and may not run at all. Users of
the class have no way to release the file in time. A wrapper that forwards other calls with
`__getattr__` is reported too.

It is silent when another method releases the same attribute.

## Bad

```python
class Reader:
    def __init__(self, path):
        self.stream = open(path, "rb")

    def __del__(self):
        self.stream.close()
```

## Good

```python
class Reader:
    def __init__(self, path):
        self.stream = open(path, "rb")

    def close(self):
        self.stream.close()

    def __del__(self):
        self.close()
```

## Fix

Unsafe, since code that looks for a `close` method will now find one. The body of `__del__` becomes
`close()`, which `__del__` and the new context-manager methods call. A release that cannot be
repeated gets a flag, so that it runs once.
"""

from collections.abc import Iterator
from functools import partial

import libcst as cst

from tempsafe_lint.fixes.finalisers import add_close
from tempsafe_lint.flow.domain.events import REMOVAL, Release, Trace
from tempsafe_lint.flow.index import roles
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.library import words
from tempsafe_lint.rules.reports import Report
from tempsafe_lint.source.outline import Definition
from tempsafe_lint.source.syntax import dotted_name, identifiers


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    method = trace.entry
    if method is None or method.owner is None:
        return
    if method.owner.parent and roles.is_test_code(method.owner.parent):
        return  # a stub, which ends with its test
    close = index.classes.method(method.owner, "close")
    if close and any(map(words.MOVES, index.facts(close).callees)):
        return  # `close` puts the file in its place, and `__del__` only deals with an abort
    others = (other for other in method.owner.children.values() if other is not method)
    if any("__del__" in index.words_in(o) and "__del__" in index.facts(o).callees for o in others):
        return  # another method calls it
    releases = [(release, release.attribute(trace.instance)) for release in trace.releases]
    elsewhere = {name for release, name in releases if release.at.functions[0] is not method}
    elsewhere |= {name for release, name in releases if _is_in_a_public_method(release, method)}
    for release, name in releases:
        if name and name not in elsewhere and _is_a_file(release, name, method.owner, index):
            site = index.site_of(method)
            yield Report(
                site,
                f"`{method.owner.name}` releases `{name}` only in `__del__`",
                "`__del__` may run late or never, so the file stays open or on disk.",
                "add `close()` and the context-manager methods",
                [(release.at.site, "released here")],
                partial(add_close, method=method, site=site),
            )


def _is_in_a_public_method(release: Release, finaliser: Definition) -> bool:
    called = filter(None, release.at.functions[1:])
    return any(f.owner is finaliser.owner and not f.name.startswith("_") for f in called)


def _is_a_file(release: Release, attribute: str, owner: Definition, index: ModuleIndex) -> bool:
    if release.method == REMOVAL or words.DELETES_FILES(release.method):
        return release.method == REMOVAL or words.PATH(attribute)
    if release.method not in ("close", "cleanup", "os.close"):
        return False
    values = index.classes.stored_values(owner, attribute)
    sources = (value.func if isinstance(value, cst.Call) else value for value in values)
    made_by = " ".join(
        index.meaning(dotted_name(node)) or " ".join(sorted(identifiers(node))) for node in sources
    )
    if words.NOT_A_FILE(f"{attribute} {made_by}"):
        return False
    return words.OPENS_FILES(made_by) or words.FILE_LIKE(attribute)
