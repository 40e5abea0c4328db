"""The form of a recipe, and the recipes by the calls that they are for."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

import pytest


class Call(NamedTuple):
    path: object
    """What goes where the row says that the path is."""
    keywords: dict = {}  # noqa: RUF012 (never changed)
    before: tuple = ()
    """The positional arguments ahead of the path."""
    use: Callable = lambda holder: None
    """The first use of a holder that opens its file late."""
    finish: Callable = list
    """The use that makes a holder with `stays_open_for` close its file."""
    methods: dict = {}  # noqa: RUF012 (never changed)
    """The arguments of those of the row's `views` and `opened_by` that take any, or a
    function that makes them for a holder."""
    switches: dict = {}  # noqa: RUF012 (never changed)
    """A value for each keyword of the row's `needs`."""
    opt_outs: dict = {}  # noqa: RUF012 (never changed)
    """A value for each keyword of the row's `unless` that the call takes."""
    within: Callable = contextlib.nullcontext
    """Makes the context that the call must be made in."""
    star: str = ""
    """What stands for the `*` in the row's call."""
    spoil: Callable | None = None
    """Given the call and the path, makes a holder whose `close()` raises."""
    skipped: tuple = ()
    """The trials that come out differently with the installed version."""


RECIPES = {}


def recipe(*prefixes):
    """Register a recipe for the rows whose calls start with one of `prefixes`."""

    def register(prepare):
        RECIPES.update(dict.fromkeys(prefixes, prepare))
        return prepare

    return register


def recipe_for(call):
    return RECIPES[max((prefix for prefix in RECIPES if call.startswith(prefix)), key=len)]


def zeros():
    return pytest.importorskip("numpy").zeros(4096, "uint8")


def new_file(path):
    return Call(path)


def file_to_write(path):
    return Call(path, {"mode": "w"})


def raw_bytes(path):
    with open(path, "wb") as file:
        file.write(bytes(4096))
    return Call(path)
