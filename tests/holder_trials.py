"""What a row of the holders table claims, as trials that run on Linux and on Windows alike.

A trial does something with a holder and returns what must stay alive. One question follows: is the
folder held? It is asked only once, because on Windows the way to ask is to remove the folder.
"""

import asyncio
import functools
import gc
import inspect
import os
from collections.abc import Callable
from typing import NamedTuple

import pytest

from tempsafe_lint.library.holders import HOLDERS
from tempsafe_lint.library.rows import SLICE, Holder
from tests.holder_recipes import recipe_for


def surroundings(scratch):
    """Give the variables that keep the libraries offline, and their own files in `scratch`."""
    folders = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "HF_HOME")
    return {
        **dict.fromkeys(folders, str(scratch)),
        "HF_HUB_OFFLINE": "1",
        "ANONYMIZED_TELEMETRY": "False",  # chromadb
        "ORT_DISABLE_TELEMETRY": "1",
        "CI": "true",  # turns off OpenVINO's telemetry
    }


def resolve(call):
    """Find what a dotted name stands for. Skip the test when this Python does not have it."""
    name, *attributes = call.split(".")
    found = pytest.importorskip(name, exc_type=ImportError)
    for attribute in attributes[:-1]:
        bare = attribute.removesuffix("()")
        name += f".{bare}"
        found = getattr(found, bare, None) or pytest.importorskip(name, exc_type=ImportError)
        if bare != attribute:
            found = found()
    return getattr(found, attributes[-1])


@functools.cache
def event_loop():
    return asyncio.new_event_loop()


def settled(result):
    return event_loop().run_until_complete(result) if inspect.isawaitable(result) else result


class Subject:
    """A row's call, with its file prepared in `folder`."""

    def __init__(self, row, folder):
        pytest.importorskip(row.call.partition(".")[0], exc_type=ImportError)
        self.row = row
        self.call = recipe_for(row.call)(os.path.join(folder, "file"))
        self.function = resolve(row.call.replace("*", self.call.star))
        assert row.argument in (len(self.call.before), -1)
        gc.collect(1)  # a first import can leave garbage that refers to the frames of a trial

    def called(self, by_keyword=False, switch=None, **more):
        """Make the call, with the keyword `switch`, or else the first that the row needs."""
        row, call = self.row, self.call
        switch = row.needs.partition("|")[0] if switch is None else switch
        keywords = call.keywords | more | ({switch: call.switches[switch]} if switch else {})
        with call.within():
            if by_keyword or row.argument == -1:
                return self.function(*call.before, **{row.keyword: call.path}, **keywords)
            return self.function(*call.before, call.path, **keywords)

    def holding(self, **how):
        holder = self.called(**how)
        assert inspect.isawaitable(holder) == self.row.awaited
        holder = settled(holder)
        self.call.use(holder)
        try:
            return holder
        finally:
            del holder  # garbage that refers to this frame must not pass for a cycle of the holder

    def result_of(self, holder, method):
        if method == SLICE:
            return holder[:2]
        arguments = self.call.methods.get(method, ())
        if callable(arguments):
            arguments = arguments(holder)
        return settled(getattr(holder, method)(*arguments))


def released(subject):
    holder = subject.holding()
    if subject.row.release != "del":
        subject.result_of(holder, subject.row.release)
        return holder
    del holder
    if subject.row.in_a_cycle:
        gc.collect()
    return None


def closed(subject):
    """Call the `close()`, if there is one, of a holder that only `del` releases."""
    holder = subject.holding()
    assert hasattr(holder, "close") == subject.row.survives_close
    if subject.row.survives_close:
        holder.close()
    return holder


def left(subject):
    """Leave a `with` block on it, if it can head one."""
    if subject.row.awaited:
        holder = subject.called()
        settled(holder.__aenter__())
        settled(holder.__aexit__(None, None, None))
        return holder
    holder = subject.called() if "__enter__" in subject.row.opened_by else subject.holding()
    if hasattr(holder, "__exit__"):
        with holder:
            pass
    return holder


def dropped(subject):
    subject.holding()


def finished(subject):
    holder = subject.holding()
    subject.call.finish(holder)
    return holder


def opened_by(method, subject):
    holder = subject.called()
    if method == "__iter__":
        iterator = iter(holder)
        next(iterator)
        return holder, iterator
    subject.result_of(holder, method)
    return holder


def viewed(method, subject):
    view = subject.result_of(subject.holding(), method)
    gc.collect()
    return view


def opted_out(subject):
    assert set(subject.call.opt_outs) <= {
        "delay",
        *(name.partition("=")[0] for name in subject.row.unless),
    }
    return subject.holding(**subject.call.opt_outs)


class Trial(NamedTuple):
    run: Callable
    is_held: bool


def trials(row):
    """Name the trials that together show what `row` says."""
    found = {
        "alive": Trial(Subject.holding, True),
        "with": Trial(left, not row.context_manager),
        "dropped": Trial(dropped, row.in_a_cycle),
    }
    if row.release:
        found["released"] = Trial(released, False)
    if row.release == "del":
        found["closed"] = Trial(closed, True)
    if row.keyword and row.argument >= 0:
        found["keyword"] = Trial(functools.partial(Subject.holding, by_keyword=True), True)
    if row.unless != Holder("").unless or row.call.startswith("logging."):
        found["unless"] = Trial(opted_out, False)
    if row.needs:
        found["without"] = Trial(functools.partial(Subject.called, switch=""), False)
    for switch in row.needs.split("|")[1:]:
        found[switch] = Trial(functools.partial(Subject.holding, switch=switch), True)
    if row.stays_open_for is not None:
        found["finished"] = Trial(finished, False)
    if row.opened_by:
        found["unused"] = Trial(Subject.called, False)
    for method in row.opened_by:
        if method != "*":
            found[f"opened_by_{method}"] = Trial(functools.partial(opened_by, method), True)
    for method in row.views:
        found[f"view_{method}"] = Trial(functools.partial(viewed, method), True)
    return found


NO_ROW = (
    Holder("mailbox.Maildir"),
    Holder("nibabel.load"),
    Holder("torch.utils.tensorboard.SummaryWriter"),
    Holder("xarray.load_dataset"),
    Holder("xarray.open_zarr"),
)
"""Calls that look like holders, and hold nothing."""

TRIALS = {
    **{(row, name): trial for row in HOLDERS for name, trial in trials(row).items()},
    **{(row, "alive"): Trial(Subject.holding, False) for row in NO_ROW},
}


def attempt(row, name, folder):
    """Run a trial in `folder`, and return what must stay alive."""
    subject = Subject(row, folder)
    if name in subject.call.skipped:
        pytest.skip("this version is known to differ")
    return TRIALS[row, name].run(subject)


def each_trial():
    cases = [pytest.param(row, name, id=f"{row.call}-{name}") for row, name in TRIALS]
    return pytest.mark.parametrize(("row", "name"), cases)
