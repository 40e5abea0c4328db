"""The command's options."""

import argparse
import os
from collections.abc import Sequence
from functools import partial

from tempsafe_lint import __version__
from tempsafe_lint.config.options import READERS, Options, read_options
from tempsafe_lint.errors import UsageError, unknown
from tempsafe_lint.report import FORMATS, TEXT_FORMATS

STDIN = "-"

# Pairs of options of which the second would have no effect, or a misleading one.
_CONFLICTS = (
    ("config", "isolated"),
    ("baseline", "no_baseline"),
    ("write_baseline", "fix"),
    ("write_baseline", "diff"),
    ("diff", "statistics"),
    ("quiet", "verbose"),
    *(("server", name) for name in ("fix", "diff", "write_baseline", "output_file", "statistics")),
)


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = build_parser()
    arguments, rest = parser.parse_known_args(argv)
    for word in rest:  # paths after an option, where others came before it
        if word.startswith("-") and word != STDIN:
            flags = [flag for action in parser._actions for flag in action.option_strings]
            raise unknown("option", word.partition("=")[0], flags)
    if arguments.server and (arguments.paths or rest or arguments.stdin_filename):
        raise UsageError("--server checks what the editor opens, and cannot be given with paths")
    arguments.paths = [*arguments.paths, *rest] or [STDIN if arguments.stdin_filename else "."]
    if STDIN in arguments.paths and len(arguments.paths) > 1:
        raise UsageError("`-` reads standard input, and cannot be given with other paths")
    if arguments.stdin_filename and arguments.paths != [STDIN]:
        raise UsageError("--stdin-filename names standard input, and cannot be given with paths")
    if arguments.output_format not in FORMATS:
        raise UsageError(f"--output-format: {unknown('format', arguments.output_format, FORMATS)}")
    if arguments.statistics and arguments.output_format not in (*TEXT_FORMATS, "json"):
        raise UsageError(f"--statistics has no {arguments.output_format} form")
    if arguments.jobs < 0:
        raise UsageError("--jobs: expected a number of processes, or 0 for one a core")
    for pair in _CONFLICTS:
        if all(getattr(arguments, name) for name in pair):
            flags = [f"--{name.replace('_', '-')}" for name in pair]
            raise UsageError(f"{flags[0]} cannot be given with {flags[1]}")
    return arguments


def chosen_options(arguments: argparse.Namespace) -> Options:
    """The options that override the settings of the same names."""
    given = {key: getattr(arguments, key.replace("-", "_"), None) for key in READERS}
    return read_options({key: v for key, v in given.items() if v is not None}, os.getcwd())


def _comma_separated(text: str) -> list[str]:
    """Split at the commas outside a glob's braces."""
    items: list[str] = []
    for piece in text.split(","):
        if items and items[-1].count("{") > items[-1].count("}"):
            items[-1] += f",{piece}"
        else:
            items.append(piece)
    return [item.strip() for item in items if item.strip()]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tempsafe-lint",
        usage="%(prog)s [OPTIONS] [PATH ...]",
        description="Find and fix temporary-file bugs in Python code.",
        epilog="Exit code: 0 when clean or all fixed, 1 with findings, 2 on an error.",
        allow_abbrev=False,
        # With a width given, argparse does not import shutil to ask the terminal.
        formatter_class=partial(argparse.HelpFormatter, width=96, max_help_position=30),
    )
    switch = argparse.BooleanOptionalAction
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders, or - for stdin (default: .)")
    add("--version", action="version", version=f"%(prog)s {__version__}")
    add(
        "--explain",
        nargs="?",
        const="",
        metavar="CODE",
        help="print a rule's page, or list the rules",
    )
    add("--server", action="store_true", help="serve an editor over the Language Server Protocol")

    add = parser.add_argument_group("fixes").add_argument
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--unsafe-fixes", action=switch, help="let --fix and --diff include the unsafe fixes")
    add("--diff", action="store_true", help="print the fixes as a diff, and write nothing")
    add(
        "--unfixable",
        action="extend",
        type=_comma_separated,
        metavar="CODES",
        help="never fix these",
    )
    add("--target-version", metavar="VERSION", help="the oldest Python for new code, as py310")

    add = parser.add_argument_group("rules").add_argument
    codes = partial(add, action="extend", type=_comma_separated, metavar="CODES")
    codes("--select", help="check only these codes or prefixes, separated by commas")
    codes("--extend-select", help="check these too")
    codes("--ignore", help="do not check these")
    add("--strict", action=switch, help="also report the wider forms of the rules")
    add("--report-unused-noqa", action=switch, help="report TMP codes that silence nothing")
    add("--min-severity", metavar="LEVEL", help="hide what is below this: error, warning or note")

    add = parser.add_argument_group("files").add_argument
    patterns = partial(add, action="extend", type=_comma_separated, metavar="PATTERNS")
    patterns("--exclude", help="skip these, in place of the default exclusions")
    patterns("--extend-exclude", help="skip these too")
    add("--force-exclude", action="store_true", help="skip an excluded path even when it is named")
    add("--respect-gitignore", action=switch, help="skip what git ignores (the default)")
    add("--stdin-filename", metavar="PATH", help="the name of the code on stdin")
    add("-j", "--jobs", type=int, default=0, metavar="N", help="the most processes to analyse in")

    add = parser.add_argument_group("settings and baseline").add_argument
    add("--config", metavar="FILE", help="read the settings from this file")
    add("--isolated", action="store_true", help="read no pyproject.toml")
    add("--show-settings", action="store_true", help="print the settings for the first path")
    add("--baseline", metavar="FILE", help="do not report or fix the findings in this file")
    add("--no-baseline", action="store_true", help="report and fix the old findings too")
    add("--write-baseline", metavar="FILE", help="record the present findings in this file")

    add = parser.add_argument_group("output").add_argument
    add("--output-format", default=FORMATS[0], metavar="FORMAT", help=", ".join(FORMATS))
    add("-o", "--output-file", metavar="FILE", help="write the findings there, not to stdout")
    add("--statistics", action="store_true", help="count the findings by rule")
    add("-e", "--exit-zero", action="store_true", help="exit with 0 even when there are findings")
    add("-q", "--quiet", action="store_true", help="print findings and errors, and nothing else")
    add(
        "-v",
        "--verbose",
        action="store_true",
        help="name functions that were analysed only in part",
    )
    return parser
