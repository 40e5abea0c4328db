"""The keys of `[tool.tempsafe-lint]`, and the checks on their values."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

from tempsafe_lint.codes import UNUSED_NOQA
from tempsafe_lint.config.globs import mistake_in
from tempsafe_lint.config.selection import read_prefix
from tempsafe_lint.errors import UsageError, unknown
from tempsafe_lint.library.rows import HOLDER_SETTINGS, Deleter, Holder, ProjectLibrary
from tempsafe_lint.settings import OLDEST_TARGET
from tempsafe_lint.severity import LEVELS

PLATFORMS = ("linux", "macos", "windows")
_OTHER_NAMES = {"darwin": "macos", "osx": "macos", "win32": "windows", "nt": "windows"}
_TARGETS = {f"py3{minor}": (3, minor) for minor in range(OLDEST_TARGET[1], 16)}

_T = TypeVar("_T")

_ONLY_FLAGS = ("fix", "diff", "output-format", "force-exclude", "jobs")


class Options(NamedTuple):
    """What one source, a settings file or the command line, has chosen. None means no choice."""

    root: str
    """The folder that its paths and patterns are relative to."""
    file: str | None = None
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    exclude: tuple[str, ...] | None = None
    extend_exclude: tuple[str, ...] = ()
    respect_gitignore: bool | None = None
    strict: bool | tuple[str, ...] | None = None
    min_severity: str | None = None
    report_unused_noqa: bool | None = None
    unsafe_fixes: bool | None = None
    unfixable: tuple[str, ...] | None = None
    extend_safe_fixes: tuple[str, ...] = ()
    extend_unsafe_fixes: tuple[str, ...] = ()
    target_version: tuple[int, int] | None = None
    platforms: tuple[str, ...] | None = None
    baseline: str | None = None
    src: tuple[str, ...] = ()
    library: ProjectLibrary = ProjectLibrary()

    @property
    def wants_unused_noqa(self) -> bool | None:
        """Selecting TMP002 by its full code turns it on too. A prefix, such as `ALL`, does not."""
        is_named = UNUSED_NOQA in (*(self.select or ()), *self.extend_select)
        return (is_named or None) if self.report_unused_noqa is None else self.report_unused_noqa

    def warnings(self) -> list[str]:
        """Name the patterns that are malformed, and so hardly match what was meant."""
        patterns = {
            "exclude": self.exclude or (),
            "extend-exclude": self.extend_exclude,
            "per-file-ignores": [pattern for pattern, _ in self.per_file_ignores],
        }
        return [
            f"{_where(self.file, key)}: malformed pattern `{pattern}`: {mistake}"
            for key, listed in patterns.items()
            for pattern in listed
            if (mistake := mistake_in(pattern))
        ]


def _where(file: str | None, key: str) -> str:
    return f"{file}: {key}" if file else f"--{key}"


def read_options(table: Mapping[str, object], root: str, file: str | None = None) -> Options:
    """Check a table of settings. Without a file, they are the command line's."""
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key in _ONLY_FLAGS:
            raise UsageError(f"{file}: `{key}` is no setting; pass `--{key}` to the command")
        if key not in READERS:
            raise UsageError(f"{file}: {unknown('key', key, READERS)}")
        try:
            values[key.replace("-", "_")] = READERS[key](value)
        except UsageError as error:
            raise UsageError(f"{_where(file, key)}: {error}") from None
    rows = {name: values.pop(name) for name in ProjectLibrary._fields if name in values}
    if "baseline" in values:
        values["baseline"] = os.path.normpath(os.path.join(root, values["baseline"]))
    return Options(root, file, library=ProjectLibrary(**rows), **values)


def read_target_version(value: object) -> tuple[int, int]:
    """Read `py312`, or `3.12`."""
    text = expect(str, value)
    name = f"py{text.replace('.', '', 1)}" if text.startswith("3.") else text
    if name not in _TARGETS:
        raise unknown("version", text, _TARGETS)
    return _TARGETS[name]


_KINDS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number",
    str: "a string",
    list: "a list",
    dict: "a table",
}


def expect(kind: type[_T], value: object) -> _T:
    if type(value) is not kind:
        raise UsageError(f"expected {_KINDS[kind]}, not `{value!r}`")
    return value


def _list_of(read: Callable[[Any], _T], value: object) -> tuple[_T, ...]:
    return tuple(map(read, expect(list, value)))


def _prefixes(value: object) -> tuple[str, ...]:
    return _list_of(lambda item: read_prefix(expect(str, item)), value)


def _strict(value: object) -> bool | tuple[str, ...]:
    if not isinstance(value, bool | list):
        raise UsageError(f"expected true or false, or a list of codes, not `{value!r}`")
    return value if isinstance(value, bool) else _prefixes(value)


def _severity(value: object) -> str:
    if (level := expect(str, value)) not in LEVELS:
        raise unknown("level", level, LEVELS)
    return level


def _per_file_ignores(value: object) -> tuple[tuple[str, tuple[str, ...]], ...]:
    return tuple((pattern, _prefixes(codes)) for pattern, codes in expect(dict, value).items())


def _platforms(value: object) -> tuple[str, ...]:
    platforms = _list_of(partial(expect, str), value)
    for platform in platforms:
        if platform not in PLATFORMS:
            meant = _OTHER_NAMES.get(platform.lower())
            raise unknown("platform", platform, PLATFORMS, meant)
    if not platforms:
        raise UsageError(f"expected at least one of {', '.join(PLATFORMS)}")
    return platforms


def _dotted_name(value: object) -> str:
    name = expect(str, value)
    parts = name.split(".")
    if not (all(part.replace("*", "_").isidentifier() for part in parts) and parts[-1].strip("*")):
        raise UsageError(f"expected a dotted name such as `package.function`, not `{name}`")
    return name


def _row(form: type[Holder] | type[Deleter], value: object) -> Holder | Deleter:
    """Read a table whose keys are the fields of `form`, or a name that takes its defaults."""
    table = {"call": value} if isinstance(value, str) else expect(dict, value)
    columns = HOLDER_SETTINGS if form is Holder else form._fields
    keys = {field.replace("_", "-"): field for field in columns}
    fields: dict[str, Any] = {}
    for key, given in table.items():
        if key not in keys:
            raise unknown("key", key, keys)
        try:
            fields[keys[key]] = _field(form._field_defaults.get(keys[key]), given)
        except UsageError as error:
            raise UsageError(f"{key}: {error}") from None
    if "call" not in fields:
        raise UsageError("a row lacks the key `call`")
    return form(**fields)


def _field(default: object, value: object) -> object:
    if default is None:
        return _dotted_name(value)
    expect(type(default), value)
    if isinstance(value, int) and value < -1:
        raise UsageError(f"expected a position from 0, or -1 for none, not `{value}`")
    if isinstance(value, str) and value != default and not value.isidentifier():
        raise UsageError(f"expected a name, not `{value}`")
    return value


READERS: dict[str, Callable[[Any], object]] = {
    "select": _prefixes,
    "extend-select": _prefixes,
    "ignore": _prefixes,
    "per-file-ignores": _per_file_ignores,
    "exclude": partial(_list_of, partial(expect, str)),
    "extend-exclude": partial(_list_of, partial(expect, str)),
    "respect-gitignore": partial(expect, bool),
    "strict": _strict,
    "min-severity": _severity,
    "report-unused-noqa": partial(expect, bool),
    "unsafe-fixes": partial(expect, bool),
    "unfixable": _prefixes,
    "extend-safe-fixes": _prefixes,
    "extend-unsafe-fixes": _prefixes,
    "target-version": read_target_version,
    "platforms": _platforms,
    "baseline": partial(expect, str),
    "src": partial(_list_of, partial(expect, str)),
    "holders": partial(_list_of, partial(_row, Holder)),
    "deleters": partial(_list_of, partial(_row, Deleter)),
    "cleanup-registrars": partial(_list_of, _dotted_name),
    "temp-directories": partial(_list_of, _dotted_name),
    "leaves-path-alone": partial(_list_of, _dotted_name),
}
