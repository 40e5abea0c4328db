"""Recipes for the standard library."""

import dbm
import fileinput
import io
import os
import shutil
import sys
import tarfile
import wave
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.holder_recipes.registry import RECIPES, Call, file_to_write, raw_bytes, recipe

recipe("gzip.", "bz2.", "lzma.", "compression.")(file_to_write)


@recipe("mmap.")
def descriptor(path):
    opened = os.open(raw_bytes(path).path, os.O_RDWR)
    return Call(opened, {"length": 0}, use=lambda _: os.close(opened))


@recipe("dbm.open", "shelve.")
def default_dbm(path):
    dbm.open("probe", "c").close()
    if dbm.whichdb("probe") == "dbm.dumb":
        pytest.skip("this Python has only dbm.dumb, which keeps no file open")
    in_a_cycle = dbm.whichdb("probe") == "dbm.sqlite3"
    return Call(path, {"flag": "c"}, skipped=("dropped",) if in_a_cycle else ())


def existing_dbm(backend):
    def prepare(path):
        pytest.importorskip(backend, exc_type=ImportError).open(path, "c").close()
        return Call(path)

    return prepare


RECIPES.update({name: existing_dbm(name) for name in ("dbm.gnu", "dbm.ndbm", "dbm.sqlite3")})


@recipe("tarfile.")
def tar_archive(path):
    with tarfile.open(path, "w") as archive:
        archive.addfile(tarfile.TarInfo("member"), io.BytesIO())
    return Call(path)


@recipe("logging.")
def log_file(path):
    return Call(path, opt_outs={"delay": True})


@recipe("sqlite3.")
def database(path):
    return Call(
        path,
        use=lambda connection: connection.execute("create table t (c)"),
        methods={"execute": ("select 1",)},
        skipped=("dropped",) if sys.version_info < (3, 11) else (),
    )


@recipe("zipfile.")
def zip_archive(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("member", "text")
    return Call(path, methods={"joinpath": ("member",)})


@recipe("ctypes.")
def shared_library(path):
    extension = getattr(pytest.importorskip("_ctypes"), "__file__", None)
    if extension is None:
        pytest.skip("this Python has no extension module to copy")
    return Call(shutil.copy(extension, path + ".dll"))


@recipe("wave.")
def sound(path):
    with wave.open(path + ".wav", "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(4096))
    return Call(path + ".wav", spoil=lambda open_sound, path: open_sound(path, "wb"))


@recipe("mailbox.")
def mail(path):
    def changed_by_another(open_mailbox, path):
        box = open_mailbox(path)
        box.remove(box.add("text"))
        with open(path, "a") as file:
            file.write("more")
        return box

    return Call(path, spoil=changed_by_another)


@recipe("fileinput.")
def lines(path):
    fileinput.close()  # `input` refuses to start while another is active
    Path(path).write_text("one\ntwo\n")
    return Call(path, use=next)


@recipe("xml.")
def document(path):
    Path(path).write_text("<list><item/><item/></list>")
    skipped = ("closed",) if sys.version_info >= (3, 13) else ()
    if not hasattr(ElementTree, "weakref"):  # with which later patch releases avoid a cycle
        skipped += ("dropped", "released")
    return Call(path, skipped=skipped)
