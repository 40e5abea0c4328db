"""One run of the command: check the files, then report, fix, or record what was found."""

import sys
from argparse import Namespace
from importlib import import_module
from typing import TextIO

from tempsafe_lint.cli import CLEAN, ERROR, FINDINGS, console
from tempsafe_lint.cli.arguments import chosen_options
from tempsafe_lint.cli.jobs import Outcome, Repair
from tempsafe_lint.cli.planning import Plan
from tempsafe_lint.cli.scheduling import Scheduler
from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.config.lookup import Lookup
from tempsafe_lint.errors import UsageError, reason
from tempsafe_lint.paths import relative
from tempsafe_lint.report import TEXT_FORMATS, summary
from tempsafe_lint.report.file_report import FileReport, report_failure
from tempsafe_lint.report.text import plural, printable


def run(arguments: Namespace) -> int:
    if arguments.explain is not None:
        from tempsafe_lint.cli.describing import explain

        console.write(sys.stdout, explain(arguments.explain))
        return CLEAN
    if arguments.server:
        from tempsafe_lint.server import serve

        options = chosen_options(arguments)
        was_shut_down = serve(options, arguments.config, arguments.isolated, arguments.no_baseline)
        return CLEAN if was_shut_down else FINDINGS  # the protocol's exit codes
    lookup = Lookup(chosen_options(arguments), arguments.config, arguments.isolated)
    if arguments.show_settings:
        from tempsafe_lint.cli.describing import show_settings

        console.write(
            sys.stdout, show_settings(arguments.stdin_filename or arguments.paths[0], lookup)
        )
        _warn(arguments, lookup)
        return CLEAN
    done = _Run(arguments, Plan(arguments, lookup))
    _warn(arguments, lookup)
    return done.finish()


def _warn(arguments: Namespace, lookup: Lookup) -> None:
    if not arguments.quiet:
        for warning in sorted(lookup.warnings):
            console.warn(warning)


class _Run:
    def __init__(self, arguments: Namespace, plan: Plan) -> None:
        self.arguments = arguments
        self.plan = plan
        self.failed = False
        scheduler = Scheduler(arguments.jobs, console.Progress(not arguments.quiet))
        scheduler.run(plan.jobs())
        self.files = scheduler.files
        self.outcomes = scheduler.outcomes
        self.hidden = sum(outcome.hidden for outcome in self.outcomes)
        for path in plan.missing:
            self.fail(f"{path}: no such file or folder")
        for path, error in scheduler.failures:
            self.fail(f"{relative(path)}: {error}", error.trace)
            self.outcomes.append(Outcome(report_failure(path, str(error))))
        self.outcomes.sort(key=lambda outcome: outcome.report.path)
        self.unmatched = plan.unmatched_entries(self.outcomes)

    def fail(self, message: str, details: str = "") -> None:
        console.error(message, details)
        self.failed = True

    def note(self, message: str) -> None:
        if not self.arguments.quiet:
            console.write(sys.stderr, f"{message}\n")

    def show_cut_short(self) -> None:
        for outcome in self.outcomes:
            for position, scope, cause in outcome.cut_short:
                cell, line, _ = outcome.report.place(position)
                place = f"{relative(outcome.report.path)}:{f'cell {cell}:' if cell else ''}{line}"
                what = f"`{scope}`" if scope else "the module's body"
                self.note(printable(f"{place}: the analysis of {what} was cut short: {cause}"))

    def show_idle_rows(self) -> None:
        idle = self.plan.own_rows.difference(*(outcome.rows_matched for outcome in self.outcomes))
        for row in sorted(idle):
            self.note(printable(f"the row `{row}` matched no call in the code that was analysed"))

    def finish(self) -> int:
        if self.arguments.verbose:
            self.show_cut_short()
            self.show_idle_rows()
        if self.arguments.write_baseline:
            clean = self.record()
        elif self.arguments.diff:
            clean = self.show_diffs()
        else:
            clean = self.report()
        if self.failed:
            return ERROR
        return CLEAN if clean or self.arguments.exit_zero else FINDINGS

    def record(self) -> bool:
        from tempsafe_lint.cli.recording import write_baseline

        file = self.arguments.write_baseline
        if self.failed:
            raise UsageError(f"{file}: not written, because some files were not checked")
        count = write_baseline(file, self.outcomes, self.plan.paths, self.plan.chosen_codes())
        self.note(f"Wrote {plural(count, 'finding')} to {file}.")
        return True

    def show_diffs(self) -> bool:
        from tempsafe_lint.report import concise, diff

        repairs = [outcome.repair for outcome in self.outcomes if outcome.repair]
        diffs = [diff.render(repair.report.path, repair.old, repair.new) for repair in repairs]
        if console.is_terminal(sys.stdout) and not self.arguments.output_file:
            colour = console.wants_colour(sys.stdout)
            self.emit(sys.stdout, "".join(diff.for_terminal(one, colour) for one in diffs))
        else:
            self.emit(sys.stdout, b"".join(diffs))
        reports = [outcome.report for outcome in self.outcomes]
        unchecked = [r for r in reports if any(f.code == CANNOT_ANALYSE for f in r.findings)]
        console.write(sys.stderr, concise.render(unchecked, console.wants_colour(sys.stderr)))
        fixed = _count(reports) - _count([(o.repair or o).report for o in self.outcomes])
        line = f"Would fix {plural(fixed, 'finding')} in {plural(len(repairs), 'file')}."
        self.note(line + summary.baseline_note(self.hidden, self.unmatched))
        return not repairs

    def report(self) -> bool:
        stream = sys.stdout
        if self.arguments.fix and self.plan.stdin is not None:
            repair = self.outcomes[0].repair if self.outcomes else None
            console.write(sys.stdout, repair.new if repair else self.plan.stdin)
            stream = sys.stderr
        reports = [
            o.repair.report if o.repair and self.save(o.repair) else o.report for o in self.outcomes
        ]
        fixed = _count([outcome.report for outcome in self.outcomes]) - _count(reports)
        findings = [finding for report in reports for finding in report.findings]

        form = self.arguments.output_format
        colour = not self.arguments.output_file and console.wants_colour(stream)
        if self.arguments.statistics:
            from tempsafe_lint.report import statistics

            text = statistics.render(findings, form == "json", colour)
        elif findings or form not in TEXT_FORMATS:
            text = import_module(f"tempsafe_lint.report.{form}").render(reports, colour)
        else:
            text = ""
        self.emit(stream, text if form in TEXT_FORMATS else text.encode())

        undeclared = (report for report in reports if report.path in self.plan.undeclared)
        last_line = summary.platforms_note([f for report in undeclared for f in report.findings])
        last_line += summary.render(findings, fixed, self.files, self.hidden, self.unmatched)
        if self.arguments.quiet:
            pass
        elif form == "full" or (form in TEXT_FORMATS and console.is_terminal(stream)):
            console.write(stream, last_line)
        elif console.is_terminal(sys.stderr):
            console.write(sys.stderr, last_line)
        return not findings

    def save(self, repair: Repair) -> bool:
        if self.plan.stdin is not None:
            return True
        from tempsafe_lint.checking.writing import replace_file

        try:
            replace_file(repair.report.path, repair.new, expected=repair.old)
        except OSError as error:
            self.fail(f"{relative(repair.report.path)}: not fixed: {reason(error)}")
            return False
        return True

    def emit(self, stream: TextIO | None, content: str | bytes) -> None:
        """Write the run's main output: to the output file if there is one."""
        if self.arguments.output_file is None:
            console.write(stream, content)
        else:
            from tempsafe_lint.cli.recording import write_output

            write_output(self.arguments.output_file, content)


def _count(reports: list[FileReport]) -> int:
    return sum(len(report.findings) for report in reports)
