"""Turn refusals and leaks into pytest failures. Loaded only when some test is to be watched."""

import warnings
from collections.abc import Generator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pytest

from tempsafe_lint.runtime.audit import Watch
from tempsafe_lint.runtime.refusals import Refusal, describe

Node = pytest.Item | pytest.Collector


@dataclass(eq=False)
class Shared:
    """A fixture that is wider than one test, from its set-up to its teardown."""

    definition: "pytest.FixtureDef[Any]"
    users: set[bool | None] = field(default_factory=set)
    """What the markers say of the tests that have used it."""
    unreported: list[Refusal] = field(default_factory=list)
    """What its set-up did, until a watched test uses it."""

    def clean_up(self) -> object:
        """Give its value and its finalizers, which may know of what a test has made through it."""
        return (self.definition.cached_result or [None])[0], self.definition._finalizers


def _marked(node: Node) -> bool | None:
    """The marker that is nearest to the test decides."""
    for mark in node.iter_markers():
        if mark.name in ("tempsafe", "no_tempsafe"):
            return mark.name == "tempsafe"
    return None


class Hooks:
    """The whole run is observed, since a marked test may share its fixtures with any other."""

    def __init__(self, config: pytest.Config, everywhere: bool, leaks: bool) -> None:
        self._config = config
        self._everywhere = everywhere
        self._watch = Watch().__enter__()
        config.add_cleanup(self._watch.__exit__)
        self._watch.settle_descriptors()  # pytest's capture files, and its copies of stdio
        self._leaks = self._watch.track_leaks() if leaks else None
        self._shared: dict[object, Shared] = {}
        self._item: pytest.Item | None = None
        self._mark: bool | None = None
        self._has_failed = False
        self._due: list[Refusal] = []
        """To be reported when the present phase of the test ends."""

    def _watches(self, *marks: bool | None) -> bool:
        return True in marks or (self._everywhere and None in marks)

    def _charge_to_test(self) -> None:
        refusals = self._watch.take()
        if self._watches(self._mark):
            self._due += refusals

    def _run_as(self, owner: object) -> object:
        """Say whose the files are that are made from now on, and return whose they were."""
        if not self._leaks:
            return None
        before, self._leaks.owner = self._leaks.owner, owner
        return before

    def _find_leaks(self, owner: object, is_excused: bool) -> None:
        if self._leaks and is_excused:
            self._leaks.forget(owner)
        elif self._leaks:
            wider = [(shared, shared.clean_up) for shared in reversed(self._shared.values())]
            self._due += self._leaks.judge(owner, wider)

    # Collection

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        refusals = self._watch.take()
        if not refusals or not report.passed or not self._watches(_marked(collector)):
            return report
        verdict = describe(refusals)
        if collector.getparent(pytest.Module):
            return pytest.CollectReport(collector.nodeid, "failed", verdict, [], report.sections)
        # No marker can excuse a conftest.py or a package, and an error would stop the whole run.
        warnings.warn(pytest.PytestWarning(verdict), stacklevel=1)
        return report

    # Fixtures

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: "pytest.FixtureDef[Any]", request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        try:
            if request.scope == "function":
                return (yield)
            return (yield from self._set_up_shared(fixturedef, request))
        finally:
            # The folder does not exist until a fixture asks for it.
            if basetemp := self._config.getoption("basetemp", None):
                self._watch.add_temp_root(self._config.invocation_params.dir / basetemp)

    def _set_up_shared(
        self, fixturedef: "pytest.FixtureDef[Any]", request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        self._charge_to_test()
        self._shared[fixturedef] = shared = Shared(fixturedef, {self._mark})
        before = self._run_as(shared)
        try:
            return (yield)
        finally:
            self._run_as(before)
            shared.unreported = self._watch.take()
            self._use(shared)
            request.addfinalizer(partial(self._begin_teardown, shared))

    def _use(self, shared: Shared) -> None:
        shared.users.add(self._mark)
        if shared.unreported and self._watches(self._mark):
            self._due += shared.unreported
            shared.unreported = []

    def _begin_teardown(self, shared: Shared) -> None:
        self._charge_to_test()
        self._run_as(shared)

    def pytest_fixture_post_finalizer(self, fixturedef: "pytest.FixtureDef[Any]") -> None:
        if not (shared := self._shared.pop(fixturedef, None)):
            return
        refusals = self._watch.take()
        if self._watches(*shared.users):
            self._due += refusals
        self._run_as(self._item)
        self._find_leaks(shared, is_excused=shared.users == {False})

    # Tests

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        self._item, self._mark, self._has_failed = item, _marked(item), False
        self._watch.begin_test()
        self._run_as(item)
        try:
            return (yield)
        except BaseException as error:
            self._has_failed = not isinstance(error, pytest.skip.Exception)
            raise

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
        except BaseException as error:
            self._has_failed |= not isinstance(error, pytest.skip.Exception)
            item.add_report_section(phase, "tempsafe", self._verdict(item, phase))
            raise
        own_failure = getattr(item, "_excinfo", None)  # where pytest keeps a TestCase's
        self._has_failed |= bool(own_failure)
        verdict = self._verdict(item, phase)
        if own_failure:
            item.add_report_section(phase, "tempsafe", verdict)
        elif verdict:
            pytest.fail(verdict, pytrace=False)

    def _verdict(self, item: pytest.Item, phase: str) -> str:
        if phase == "call":
            names = getattr(item, "fixturenames", ())
            for shared in self._shared.values():
                if shared.definition.argname in names:
                    self._use(shared)
        else:
            self._run_as(None)
            # A failure cuts the clean-up short, and its traceback keeps objects alive.
            self._find_leaks(item, is_excused=self._has_failed or self._mark is False)
        self._charge_to_test()
        due, self._due = self._due, []
        return describe(due) if due else ""
