"""`--explain` and `--show-settings`."""

import json
import os

from tempsafe_lint.codes import RULE_NAMES
from tempsafe_lint.config.lookup import Lookup
from tempsafe_lint.config.selection import unknown_code
from tempsafe_lint.discovery.exclusions import DEFAULT_FOLDERS
from tempsafe_lint.library.rows import HOLDER_SETTINGS, Holder
from tempsafe_lint.report.text import printable
from tempsafe_lint.settings import Settings
from tempsafe_lint.severity import usual_severity
from tempsafe_lint.source.decoding import UnreadableError, decode
from tempsafe_lint.source.loading import read
from tempsafe_lint.source.required_python import for_script


def explain(rule: str) -> str:
    """The manual page of a rule, given by its code or its name. Without one, a list of all."""
    from tempsafe_lint.rules import manual

    if not rule:
        width = max(map(len, RULE_NAMES.values()))
        return "".join(
            f"{code}  {name:{width}}  {usual_severity(code):7}  {manual(code).splitlines()[2]}\n"
            for code, name in RULE_NAMES.items()
        )
    for code, name in RULE_NAMES.items():
        if rule.upper() == code or rule == name:
            return f"{manual(code).rstrip()}\n"
    raise unknown_code(rule, RULE_NAMES)


def show_settings(path: str, lookup: Lookup) -> str:
    """The settings in force at `path`, in the form of a settings file."""
    path = os.path.abspath(path)
    is_folder = os.path.isdir(path)
    found = lookup.for_folder(path) if is_folder else lookup.for_file(path)
    settings = found.settings if is_folder else _with_script_block(found.settings_for(path))
    values: dict[str, object] = {
        "select": sorted(settings.codes),
        "per-file-ignores": dict(found.table.per_file_ignores),
        "strict": settings.strict or sorted(settings.strict_codes) or False,
        "min-severity": settings.min_severity,
        "report-unused-noqa": settings.report_unused_noqa,
        "unsafe-fixes": found.unsafe_fixes,
        "unfixable": sorted(settings.unfixable),
        "extend-safe-fixes": sorted(settings.safe_fixes),
        "extend-unsafe-fixes": sorted(settings.unsafe_fixes),
        "target-version": "py{}{}".format(*settings.target_version),
        "platforms": found.platforms,
        "src": found.table.src,
        "exclude": sorted(DEFAULT_FOLDERS) if found.exclude is None else found.exclude,
        "extend-exclude": found.extend_exclude,
        "respect-gitignore": found.respect_gitignore,
        **({"baseline": found.baseline} if found.baseline else {}),
        **settings.library._asdict(),
    }
    lines = [f"# For: {path}", f"# Settings file: {found.table.file or 'none'}"]
    lines += [f"{key.replace('_', '-')} = {_toml(value)}" for key, value in values.items()]
    return "".join(f"{printable(line)}\n" for line in lines)


def _with_script_block(settings: Settings) -> Settings:
    try:
        return for_script(settings, decode(read(settings.path)).text)
    except UnreadableError:  # the settings of a path can be shown before the file is there
        return settings


def _toml(value: object) -> str:
    if hasattr(value, "_asdict"):
        columns = HOLDER_SETTINGS if isinstance(value, Holder) else value._asdict()
        pairs = [f"{key.replace('_', '-')} = {_toml(value._asdict()[key])}" for key in columns]
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_toml(key)} = {_toml(v)}' for key, v in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)
