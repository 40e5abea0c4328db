"""A recursive delete removes the shared temp directory itself.

`gettempdir()`, `"/tmp"` and the parent of a temp file that was made without `dir=` all name the
directory that holds every program's temporary files. `os.removedirs` of a temp directory climbs to
it too, and removes it when it is empty, as it often is in a container.

## Bad

```python
import os
import shutil
import tempfile


def store(data):
    with tempfile.NamedTemporaryFile(delete=False) as blob:
        blob.write(data)
    shutil.rmtree(os.path.dirname(blob.name))
```

## Good

```python
import os
import tempfile


def store(data):
    with tempfile.NamedTemporaryFile(delete=False) as blob:
        blob.write(data)
    os.remove(blob.name)
```

## Fix

None: remove the file itself, or make a directory of your own.
"""

from collections.abc import Iterator

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.domain.values import TEMP_ROOT, Choice, Test
from tempsafe_lint.flow.index import surroundings
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.deletions import deletions
from tempsafe_lint.rules.reports import Report


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    for deletion in deletions(trace):
        # Where several values meet, a guard may well keep this one away from the delete.
        path, facts = deletion.removal.path, deletion.removal.at.state.facts
        is_compared = any(
            isinstance(fact, Test) and path in fact.operands and fact.operator == "=="
            for fact in facts
        )
        may_be_excluded = isinstance(path, Choice) and (deletion.is_guarded or is_compared)
        if (
            deletion.path in ((TEMP_ROOT,), (TEMP_ROOT, "/*"))
            and not may_be_excluded
            and not surroundings.moves_temp_root(index, trace.entry)
        ):
            yield Report(
                deletion.site,
                "this recursively deletes the shared temp directory",
                "The temporary files of every running program are lost.",
                "remove only what this code has created, say a directory from `mkdtemp`",
                about=[deletion.site.range],
            )
    for removal in trace.removals:
        climbs = removal.arguments is not None and removal.arguments.callee == "os.removedirs"
        if (
            climbs
            and not removal.at.passage  # what it meets on the way up is not known
            and paths.normal(removal.path)[:1] == (TEMP_ROOT,)
            and not surroundings.moves_temp_root(index, trace.entry)
        ):
            yield Report(
                removal.at.site,
                "`os.removedirs` also removes the shared temp directory, if that is then empty",
                "Later temp files cannot be made: FileNotFoundError.",
                "use `os.rmdir` or `shutil.rmtree`",
            )
