"""Calls that read or change the file system, and the working directory."""

from __future__ import annotations

from tempsafe_lint.flow.core import disk, files, lifetimes, origins, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.events import Move
from tempsafe_lint.flow.domain.values import (
    FALSE,
    NONE,
    TRUE,
    WORKING_DIRECTORY,
    Handle,
    Items,
    Symbol,
    Text,
    Value,
)
from tempsafe_lint.flow.models import containers, unknown_calls
from tempsafe_lint.flow.models.registry import models
from tempsafe_lint.library import calls


@models("os.getcwd", "pathlib.Path.cwd")
def _working_directory(m: Machine, call: Arguments) -> Value:
    directory = m.state.cwd.path if m.state.cwd else WORKING_DIRECTORY
    return paths.text([directory], "str" if call.callee == "os.getcwd" else "Path")


@models("os.chdir")
def _change_directory(m: Machine, call: Arguments) -> Value | None:
    path = call.find(0)
    return disk.change_directory(m, path, call.site) if path else None


@models(*calls.MOVERS)
def _move(m: Machine, call: Arguments) -> Value | None:
    source, target = call.find(0), call.find(1)
    if not source or not target:
        return None
    return disk.move(
        m,
        source,
        target,
        call,
        renames=call.callee in calls.RENAMERS,
        replaces=not call.callee.startswith("os.rename"),
    )


def _note_saved_model(m: Machine, call: Arguments) -> None:
    path, model, apart = call.get("f") or NONE, call.get(0), call.get("save_as_external_data")
    if apart == TRUE and (file := paths.named(path)) and not file.is_directory:
        m.record(m.trace.sidecars, (m.now(call.site), file))
    is_built = isinstance(model, Symbol) and model.name.startswith("make_model")
    said = m.index.words_in(m.frame.definition) if m.frame.definition else ()
    may_be_split = apart not in (None, FALSE) or any(
        "_external_data" in word and word != "save_as_external_data" for word in said
    )
    if is_built and not may_be_split:
        m.trace.one_file_models.add(paths.normal(path))
    else:
        m.trace.one_file_models.discard(paths.normal(path))


@models(*calls.PATH_USERS)
def _use_paths(m: Machine, call: Arguments) -> Value:
    for parameter, access in calls.PATH_USERS[call.callee].items():
        argument = call.find(parameter)
        if argument and files.file_in(argument.value) and not call.callee.startswith(("os", "shu")):
            files.may_flush(m, argument.value)
        elif argument:
            disk.use(m, argument, access, call)
            tolerates = call.get("exist_ok") or call.get("dirs_exist_ok")
            if access == "mkdir" and tolerates in (None, FALSE):
                disk.made_afresh(m, argument.value, call.site)
    if call.callee == "os.chmod" and (path := call.find("path")):
        disk.change_mode(m, path, call.get("mode"), call.site)
    if call.callee.startswith("onnx.save"):
        _note_saved_model(m, call)
    if call.callee == "urllib.request.urlretrieve" and call.get("filename") in (None, NONE):
        return _downloaded(m, call)
    source, target = call.get("src"), call.get("dst")
    if call.callee in calls.COPY_THE_MODE and source and source.tracked and target:
        m.record(m.trace.copies, Move(m.now(call.site), source, target, False, ()))
    if call.callee == "os.symlink":
        lifetimes.escape(m, call.get("src") or NONE)
    if call.callee == "shutil.unpack_archive":
        disk.unpack(m, call.find("extract_dir"), call)
    m.may_raise(call.site)
    if call.callee == "urllib.request.urlretrieve":
        return Items("tuple", (call.get("filename") or NONE, m.here(call.site.node, Symbol)))
    if call.callee.startswith("shutil.copy") and target:
        resource = paths.named(target)
        if resource and resource.is_directory and call.callee != "shutil.copytree":
            return paths.join([target, m.here(call.site.node, Symbol)], "unknown")
        return target
    return symbols.result(m, call.callee.rpartition(".")[2], None, call)


def _downloaded(m: Machine, call: Arguments) -> Value:
    """`urlretrieve` makes a temp file, which `urlcleanup` may remove."""
    made = files.create(m, "mktemp", Arguments(call.site, callee=call.callee), foreign=True)
    return Items("tuple", (made, m.here(call.site.node, Symbol)))


@models("os.fchmod")
def _change_mode_by_descriptor(m: Machine, call: Arguments) -> Value:
    descriptor = call.find("fd")
    if descriptor and isinstance(descriptor.value, Handle):
        disk.use(m, descriptor._replace(value=descriptor.value.resource.path), "chmod", call)
    return NONE


@models(*(f"os.path.{name}" for name in calls.EXISTENCE_TESTS), "os.access")
def _exists(m: Machine, call: Arguments) -> Value | None:
    path = call.find(0)
    return disk.exists(m, path, call.site, call.callee.rpartition(".")[2]) if path else None


@models("shutil.make_archive")
def _make_archive(m: Machine, call: Arguments) -> Value | None:
    base = call.get(0) or NONE
    if not isinstance(base, Text) or not base.tracked or paths.named(base):
        return None
    result = unknown_calls.call(m, "make_archive", None, call)
    return paths.text([base, ".", result])


@models("glob.glob", "glob.iglob")
def _glob(m: Machine, call: Arguments) -> Value | None:
    pattern = call.get(0) or NONE
    if (sibling := paths.sibling_of(pattern)) and paths.pieces(pattern)[-1] == "*":
        return containers.listing([sibling.path], complete=False)  # among others
    is_below = any(not exact for _, exact in paths.temp_names(pattern))
    return containers.listing([pattern], complete=False) if is_below else None


@models(
    "onnx.load_external_data_for_model", "onnx.external_data_helper.load_external_data_for_model"
)
def _load_external_data(m: Machine, call: Arguments) -> Value:
    directory = call.find("base_dir")
    if directory:
        disk.use(m, directory, "read", call)
    return NONE


@models(*(f"{module}.FileResponse" for module in calls.READ_THE_PATH_LATER))
def _file_response(m: Machine, call: Arguments) -> Value:
    lifetimes.may_release(m, call.get("background") or NONE, call.site)
    path = origins.traced(call.get("path") or call.get(0) or NONE)
    return Items("tuple", (path,), complete=False)
