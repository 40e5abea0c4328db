"""Turn refusals into pytest failures. Loaded only when some test is to be watched."""

import warnings
from collections.abc import Generator
from contextlib import ExitStack

import pytest

from tempsafe_lint.runtime.audit import Watch
from tempsafe_lint.runtime.refusals import describe


class Hooks:
    def __init__(self, config: pytest.Config, everywhere: bool) -> None:
        self._config = config
        self._everywhere = everywhere
        self._watching = ExitStack()
        self._watch: Watch | None = None
        if everywhere:
            self._start().settle_descriptors()  # pytest's capture files, and its copies of stdio
        config.add_cleanup(self._stop)

    def _start(self) -> Watch:
        self._watch = self._watching.enter_context(Watch())
        return self._watch

    def _stop(self) -> None:
        self._watching.close()
        self._watch = None

    def _is_watched(self, node: pytest.Item | pytest.Collector) -> bool:
        """The marker that is nearest to the test decides."""
        for mark in node.iter_markers():
            if mark.name in ("tempsafe", "no_tempsafe"):
                return mark.name == "tempsafe"
        return self._everywhere

    def _verdict(self, node: pytest.Item | pytest.Collector) -> str:
        refusals = self._watch.take() if self._watch else []
        return describe(refusals) if refusals and self._is_watched(node) else ""

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if not (verdict := self._verdict(collector)) or not report.passed:
            return report
        if collector.getparent(pytest.Module):
            return pytest.CollectReport(collector.nodeid, "failed", verdict, [], report.sections)
        # No marker can excuse a conftest.py or a package, and an error would stop the whole run.
        warnings.warn(pytest.PytestWarning(verdict), stacklevel=1)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if self._everywhere or not self._is_watched(item):
            return (yield)
        self._start()
        try:
            return (yield)
        finally:
            self._stop()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            # The folder does not exist until a fixture asks for it.
            if self._watch and (basetemp := self._config.getoption("basetemp", None)):
                self._watch.add_temp_root(self._config.invocation_params.dir / basetemp)

    # What happens during set-up is reported after the call, so that the test still runs.
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        return (yield from self._judge(item, "call"))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        return (yield from self._judge(item, "teardown"))

    def _judge(self, item: pytest.Item, phase: str) -> Generator[None, None, None]:
        try:
            yield
        except BaseException:
            item.add_report_section(phase, "tempsafe", self._verdict(item))
            raise
        verdict = self._verdict(item)
        if getattr(item, "_excinfo", None):  # where pytest keeps a TestCase's own failure
            item.add_report_section(phase, "tempsafe", verdict)
        elif verdict:
            pytest.fail(verdict, pytrace=False)
