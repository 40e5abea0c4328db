"""A temp file's private mode ends up on the result. It is reported only with `--strict`.

`mkstemp` and `NamedTemporaryFile` make a file with mode 0600, and `mkdtemp` and
`TemporaryDirectory` a directory with 0700. A rename, a move, `shutil.copy` and `copytree` carry
that mode along, so other users cannot read what was meant for them. For a key or a password that is
right, hence `--strict`.

It is silent when `chmod` or `copymode` is called on either path.

## Bad

```python
import shutil
import tempfile
from pathlib import Path


def publish(text, site):
    with tempfile.TemporaryDirectory() as draft:
        Path(draft, "index.html").write_text(text)
        shutil.copytree(draft, site)
```

## Good

```python
import shutil
import tempfile
from pathlib import Path


def publish(text, site):
    with tempfile.TemporaryDirectory() as draft:
        Path(draft, "index.html").write_text(text)
        Path(draft).chmod(0o755)
        shutil.copytree(draft, site)
```

## Fix

None: only you know who should be able to read it.
"""

from collections.abc import Iterator

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.events import Trace
from tempsafe_lint.flow.index.module_index import ModuleIndex
from tempsafe_lint.rules.reports import Report, identity, is_ordinary, temp_thing


def check(trace: Trace, index: ModuleIndex) -> Iterator[Report]:
    changed = {paths.normal(use.path) for use in trace.uses if use.access == "chmod"}
    for at, source, target, *_ in (*trace.moves, *trace.copies) if index.settings.strict else ():
        made = paths.named(source)
        if not made or made.kind == "mktemp" or target.tracked or not is_ordinary(at, strict=False):
            continue
        if changed.isdisjoint((paths.normal(source), paths.normal(target))):
            mode = "0700" if made.is_directory else "0600"
            yield Report(
                at.site,
                f"the result gets the mode {mode} of {temp_thing(made)}",
                "Other users cannot read it, whatever the umask and the old file's mode.",
                "set the mode first, with `os.chmod` or `shutil.copymode`",
                [(made.site, f"made with mode {mode} here")],
                cause=identity(made),
            )
