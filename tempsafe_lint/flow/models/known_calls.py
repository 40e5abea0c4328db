"""Calls that the library tables, or the language, describe."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from tempsafe_lint.flow.core import conditions, disk, files, lifetimes, symbols
from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain import paths, platforms
from tempsafe_lint.flow.domain.arguments import STARRED, Argument, Arguments
from tempsafe_lint.flow.domain.events import Release
from tempsafe_lint.flow.domain.state import Exit
from tempsafe_lint.flow.domain.values import (
    FALSE,
    HOME,
    NONE,
    TEMP_ROOT,
    TRUE,
    WORKING_DIRECTORY,
    Const,
    Deferred,
    Form,
    Handle,
    Instance,
    Items,
    Origin,
    Ref,
    Symbol,
    Test,
    Text,
    Value,
    Wrapper,
    literal,
    name_of,
)
from tempsafe_lint.flow.models import containers, shell, string_methods, unknown_calls
from tempsafe_lint.library import calls
from tempsafe_lint.library.rows import Deleter, Holder

Model = Callable[[Machine, Arguments], Value | None]
_MODELS: dict[str, Model] = {}


def _models(*dotted_names: str) -> Callable[[Model], Model]:
    def register(model: Model) -> Model:
        _MODELS.update(dict.fromkeys(dotted_names, model))
        return model

    return register


def call(m: Machine, call: Arguments) -> Value | None:
    """Model a call by its dotted name. Return None if nothing is known of it."""
    name, library = call.callee, m.index.library
    if platforms.is_posix_only(name):
        m.state.windows = False
    if name in library.cleanup_registrars:
        return _register(m, call)
    if name in library.leaves_path_alone:
        return _leave_alone(m, call)
    if deleter := library.deleters.get(name):
        return delete(m, deleter, call)
    if (row := library.holders.get(name)) and (holder := files.hold(m, row, call)):
        return holder
    if (model := _MODELS.get(name)) and (result := model(m, call)):
        return result
    is_an_opener = name.endswith(".open") and not name.startswith(calls.OPEN_NO_FILE)
    if is_an_opener and m.index.settings.strict and not row and (call.get(0) or NONE).tracked:
        return files.hold(m, Holder(name), call)
    if name.startswith(calls.UNIQUE_SOURCES):
        return m.here(call.site.node, lambda: Symbol(name, Origin.UNIQUE))
    if name in calls.LEAVE_PATH_ALONE or name.startswith(calls.LEAVE_PATH_ALONE_PREFIXES):
        return _leave_alone(m, call)
    return None


def _leave_alone(m: Machine, call: Arguments) -> Value:
    if call.callee.startswith("glob.") and any(value.tracked for value in call.values):
        return m.here(call.site.node, lambda: Symbol("glob", Origin.PRIVATE))
    if call.callee in ("zip", "map", "filter", "next") or "mock" in call.callee:
        files.may_flush(m, Items("tuple", call.values))
        lifetimes.escape(m, Items("tuple", call.values))
    return symbols.result(m, call.callee.rpartition(".")[2], None, call)


def delete(m: Machine, row: Deleter, call: Arguments) -> Value | None:
    path = call.find(row.argument, row.keyword)
    if path is None:
        lifetimes.may_release(m, Items("tuple", call.values), call.site)
        return NONE
    handler = call.get(2, "onerror") or call.get(-1, "onexc")
    tolerant = call.get(1, "ignore_errors") not in (None, FALSE) or handler is not None
    return disk.remove(m, path, call, recursive=row.recursive, tolerant=tolerant and row.recursive)


@_models(*calls.CREATORS)
def _create(m: Machine, call: Arguments) -> Value:
    return files.create(m, calls.CREATORS[call.callee], call)


@_models(*calls.TEMP_ROOT_CALLS)
def _temp_root(m: Machine, call: Arguments) -> Value:
    return Text((TEMP_ROOT,))


@_models("os.getcwd", "pathlib.Path.cwd")
def _working_directory(m: Machine, call: Arguments) -> Value:
    directory = m.state.cwd[0] if m.state.cwd else WORKING_DIRECTORY
    return paths.text([directory], "str" if call.callee == "os.getcwd" else "Path")


@_models("pathlib.Path.home")
def _home(m: Machine, call: Arguments) -> Value:
    return Text((HOME,), "Path")


@_models("platform.system", "platform.platform")
def _platform(m: Machine, call: Arguments) -> Value:
    return platforms.NAMES[f"{call.callee}()"]


@_models("os.getenv", "os.environ.get")
def _environment(m: Machine, call: Arguments) -> Value:
    return symbols.environment(m, call.get(0, "key") or NONE, call.get(1, "default"))


@_models(*calls.OPENERS, "os.fdopen")
def _open(m: Machine, call: Arguments) -> Value | None:
    target = call.find(0, "file")
    return files.open_file(m, target, call.get(1, "mode"), call) if target else None


_MODELS["os.open"] = lambda m, call: files.open_descriptor(m, call)


@_models("os.close")
def _close(m: Machine, call: Arguments) -> Value:
    descriptor = call.get(0) or NONE
    if isinstance(descriptor, Handle):
        files.close(m, descriptor.resource, call.site)
    else:
        lifetimes.may_release(m, descriptor, call.site, "os.close")
    return NONE


@_models(*calls.DESCRIPTOR_USERS)
def _use_descriptor(m: Machine, call: Arguments) -> Value:
    if call.callee == "os.lseek" and isinstance(descriptor := call.get(0), Handle):
        m.change(descriptor.resource, at_end=None, sought=True)
    m.may_raise(call.site)
    return m.here(call.site.node, Symbol)


@_models("os.chdir")
def _change_directory(m: Machine, call: Arguments) -> Value | None:
    path = call.find(0, "path")
    return disk.change_directory(m, path, call.site) if path else None


@_models(*calls.MOVERS)
def _move(m: Machine, call: Arguments) -> Value | None:
    source, target = call.find(0, "src"), call.find(1, "dst")
    if not source or not target:
        return None
    return disk.move(m, source, target, call, renames=call.callee in calls.RENAMERS)


@_models(*calls.PATH_USERS)
def _use_paths(m: Machine, call: Arguments) -> Value:
    for position, (keyword, access) in enumerate(calls.PATH_USERS[call.callee]):
        argument = call.find(position, keyword)
        if argument and files.file_in(argument.value) and not call.callee.startswith(("os", "shu")):
            files.may_flush(m, argument.value)
        elif argument and access:
            disk.use(m, argument, access, call)
            tolerates = call.get(2, "exist_ok") or call.get(-1, "dirs_exist_ok")
            if access == "mkdir" and tolerates in (None, FALSE):
                disk.made_afresh(m, argument.value)
        elif argument and call.callee == "os.symlink":
            lifetimes.escape(m, argument.value)
    if call.callee == "shutil.unpack_archive":
        disk.unpack(m, call.find(1, "extract_dir"), call)
    m.may_raise(call.site)
    if call.callee.startswith("shutil.copy") and (target := call.get(1, "dst")):
        resource = paths.named(target)
        if resource and resource.is_directory and call.callee != "shutil.copytree":
            return paths.join([target, m.here(call.site.node, Symbol)], "unknown")
        return target
    return symbols.result(m, call.callee.rpartition(".")[2], None, call)


@_models(*calls.EXISTENCE_TESTS)
def _exists(m: Machine, call: Arguments) -> Value | None:
    path = call.find(0, "path")
    return disk.exists(m, path, call.site, call.callee) if path else None


@_models("os.path.join", "posixpath.join", *calls.PATH_CLASSES)
def _join(m: Machine, call: Arguments) -> Value:
    form: Form = "Path" if call.callee in calls.PATH_CLASSES else "str"
    parts = [
        m.here(given.site.node, Symbol) if given.keyword == STARRED else disk.as_path(m, given)
        for given in call.given
    ]
    if len(parts) == 1:
        return string_methods.same_path(parts[0], form)
    return paths.join(parts or [WORKING_DIRECTORY], form)


@_models(*calls.SAME_PATH, "str", "os.fsencode")
def _same_path(m: Machine, call: Arguments) -> Value | None:
    path = call.find(0)
    if path is None:
        return None
    if call.callee == "str":
        value = path.value
        if isinstance(value, Handle):
            m.trace.stringified[value.resource] = call.site
        return replace(value, form="str") if isinstance(value, Text) else paths.text([value])
    if call.callee.endswith(("abspath", "realpath")):
        path = path._replace(value=disk.anchored(m, path.value))
    return string_methods.same_path(
        disk.as_path(m, path), "unknown" if "encode" in call.callee else "str"
    )


@_models("os.path.dirname", "os.path.basename", "os.path.split", "os.path.splitext")
def _split_path(m: Machine, call: Arguments) -> Value | None:
    argument = call.find(0)
    if argument is None:
        return None
    path, part = disk.as_path(m, argument), call.callee.rpartition(".")[2]
    if part == "dirname":
        return string_methods.parent(m, path, "str")
    name = string_methods.base_name(m, path, call.site)
    if part == "splitext":
        stem = m.here((call.site.node, 0), lambda: Symbol("stem", base=path))
        return Items("tuple", (paths.text([path, "-"]) if path.tracked else stem, name))
    return (
        name
        if part == "basename"
        else Items("tuple", (string_methods.parent(m, path, "str"), name))
    )


@_models("shlex.split", "shlex.join", "subprocess.list2cmdline")
def _command(m: Machine, call: Arguments) -> Value:
    found = paths.shell_words(call.get(0) or NONE)
    if call.callee == "shlex.split":
        return containers.listing(found, complete=False)
    return paths.text([part for word in found for part in (word, " ")])


@_models(*calls.UNCHECKED_PROCESSES, *calls.CHECKED_PROCESSES)
def _process(m: Machine, call: Arguments) -> Value:
    return shell.run(m, call)


@_models(*calls.FILE_WRITERS, *calls.FILE_READERS)
def _transfer(m: Machine, call: Arguments) -> Value | None:
    source = call.get(0) if call.callee in calls.FILE_READERS else None
    position, keyword, is_text = calls.FILE_WRITERS.get(call.callee, (-1, "", False))
    target = call.get(position, keyword)
    if not files.file_in(source) and not files.file_in(target):
        return NONE if target and not source else None
    m.may_raise(call.site)
    files.transfer(m, source, "read", call.site)
    files.transfer(m, target, "write text" if is_text else "write", call.site)
    if call.callee.startswith("csv."):  # it reads on demand
        return symbols.result(m, "reader", None, call)
    return m.here(call.site.node, Symbol)


@_models("json.dumps", "repr", "textwrap.dedent")
def _to_text(m: Machine, call: Arguments) -> Value:
    return paths.text([m.here(call.site.node, Symbol), " ", *call.values[:1]])


@_models(*calls.ROW_WRITERS, *calls.FILE_WRAPPERS)
def _wrap_file(m: Machine, call: Arguments) -> Value | None:
    inner = call.get(0) or NONE
    if not files.file_in(inner):
        return None
    return Wrapper("rows" if call.callee in calls.ROW_WRITERS else "file", inner)


@_models("print")
def _print(m: Machine, call: Arguments) -> Value:
    target = call.get(-1, "file")
    if resource := files.file_in(target):
        files.transfer(m, target, "write text", call.site)
        if call.get(-1, "flush") not in (None, FALSE):
            m.change(resource, unflushed=None)
    else:
        lifetimes.show(m, Items("tuple", call.values), call.site)
    return NONE


@_models("contextlib.closing", "contextlib.chdir", "contextlib.nullcontext")
def _wrap_manager(m: Machine, call: Arguments) -> Value:
    inner = call.get(0) or NONE
    if call.callee.endswith("closing"):
        return Wrapper("closing", inner)
    return Wrapper("chdir" if call.callee.endswith("chdir") else "null", inner)


@_models("contextlib.suppress")
def _suppress(m: Machine, call: Arguments) -> Value:
    forgives = calls.catches_file_errors([name_of(value) for value in call.values])
    return Wrapper("suppress" if forgives else "null")


@_models("pytest.raises")
def _raises(m: Machine, call: Arguments) -> Value:
    return Wrapper("raises")


@_models("contextlib.ExitStack", "contextlib.AsyncExitStack")
def _exit_stack(m: Machine, call: Arguments) -> Value:
    return m.here(call.site.node, Instance)


@_models("functools.partial")
def _partial(m: Machine, call: Arguments) -> Value:
    return Deferred(call.get(0) or NONE, call.after(1))


@_models(*calls.REGISTRARS)
def _register(m: Machine, call: Arguments) -> Value:
    lifetimes.may_release(m, Items("tuple", call.values), call.site)
    for value in call.values:
        m.record(m.trace.releases, Release(m.now(call.site), value, "register"))
    return m.here(call.site.node, Symbol)


@_models(*calls.PROMPTS)
def _prompt(m: Machine, call: Arguments) -> Value:
    lifetimes.show(m, Items("tuple", call.values), call.site)
    if call.callee.endswith("confirm"):
        m.state.guards = None
    return m.here(call.site.node, lambda: Symbol("answer", Origin.ANSWER))


@_models(*calls.NEVER_RETURN, *calls.ENDS_THE_RUN)
def _exit(m: Machine, call: Arguments) -> Value:
    lifetimes.show(m, Items("tuple", call.values), call.site)
    if call.callee in calls.ENDS_THE_RUN:
        raise m.leave(Exit("raise", call.site, "end"))
    raise m.leave(Exit("raise", call.site, "raise", "SystemExit"))


@_models("pytest.mark.skipif", "pytest.mark.xfail", "unittest.skipIf", "unittest.skipUnless")
def _skip(m: Machine, call: Arguments) -> Value:
    condition = call.get(0, "condition") or FALSE
    return Test(
        "skips", (conditions.negation(condition) if "Unless" in call.callee else condition,)
    )


@_models("list", "tuple", "set", "sorted", "reversed", "iter", "frozenset", "enumerate")
def _collection(m: Machine, call: Arguments) -> Value | None:
    source = call.get(0) or Items("list")
    if files.file_in(source):
        files.transfer(m, source, "read", call.site)
    if not isinstance(source, Items):
        return symbols.result(m, call.callee, None, call)
    values = source.keys if source.kind == "dict" else source.values
    if call.callee == "enumerate":
        count = m.here(call.site.node, Symbol)
        values = tuple(Items("tuple", (count, value)) for value in values)
    in_order = call.callee in ("list", "tuple", "enumerate")
    return containers.listing(values, complete=source.complete and in_order)


@_models("dict")
def _dictionary(m: Machine, call: Arguments) -> Value:
    named = containers.keywords(call)
    for argument in call.given:
        if argument.keyword in ("", STARRED):
            named = containers.merged(named, argument.value)
    return named


@_models("bool", "vars", "typing.cast")
def _same_value(m: Machine, call: Arguments) -> Value | None:
    return call.values[-1] if call.values else None


@_models("getattr", "hasattr", "setattr")
def _reflect(m: Machine, call: Arguments) -> Value | None:
    owner, name = call.get(0) or NONE, literal(call.get(1))
    if call.callee == "setattr":
        lifetimes.escape(m, call.get(2) or NONE, paths_too=True)
        return NONE
    if name is None:
        lifetimes.may_release(m, owner, call.site)
        return m.here(call.site.node, Symbol)
    if call.callee == "getattr":
        return m.attribute(owner, name, call.site)
    if isinstance(owner, Ref) and platforms.is_posix_only(f"{owner.name}.{name}"):
        return conditions.negation(platforms.WINDOWS)
    return TRUE if m.state.get((owner, name)) else Test("has", call.values)


@_models("bytes")
def _no_bytes(m: Machine, call: Arguments) -> Value | None:
    return None if call.given else Const(b"")


@_models("type")
def _type_of(m: Machine, call: Arguments) -> Value | None:
    return m.instance if m.instance and call.values == (m.instance,) else None


@_models("asyncio.to_thread")
def _call_in_a_thread(m: Machine, call: Arguments) -> Value:
    return m.invoke(call.get(0) or NONE, call.after(1))


@_models(*(f"{module}.FileResponse" for module in calls.READ_THE_PATH_LATER))
def _file_response(m: Machine, call: Arguments) -> Value:
    lifetimes.may_release(m, call.get(-1, "background") or NONE, call.site)
    return Items("tuple", (call.get(0, "path") or NONE,), complete=False)


@_models("shutil.make_archive")
def _make_archive(m: Machine, call: Arguments) -> Value | None:
    base = call.get(0, "base_name") or NONE
    if not isinstance(base, Text) or not base.tracked or paths.named(base):
        return None
    result = unknown_calls.call(m, "make_archive", None, call)
    return paths.text([base, ".", result])


@_models("glob.glob", "glob.iglob")
def _glob(m: Machine, call: Arguments) -> Value | None:
    pattern = call.get(0) or NONE
    is_below = any(not exact for _, exact in paths.temp_names(pattern))
    return containers.listing([pattern], complete=False) if is_below else None


@_models("logging.basicConfig")
def _configure_logging(m: Machine, call: Arguments) -> Value | None:
    lifetimes.escape(m, call.get(-1, "stream") or NONE)
    row = m.index.library.holders["logging.FileHandler"]._replace(argument=-1)
    handler = files.hold(m, row, call)
    if isinstance(handler, Handle):
        m.change(handler.resource, attached=True)
    return handler and NONE


@_models("isinstance")
def _is_instance(m: Machine, call: Arguments) -> Value | None:
    value, listed = call.get(0) or NONE, call.get(1) or NONE
    kinds = set(map(name_of, listed.values if isinstance(listed, Items) else [listed]))
    if isinstance(value, Text) and value.form != "unknown" and kinds <= {"str", "Path"}:
        return TRUE if value.form in kinds else FALSE
    if isinstance(value, Handle):
        m.trace.examined.add(value.resource)
        if value.form == "object" and kinds <= {"str", "Path", "PathLike", "bytes"}:
            return FALSE
    return Test("isinstance", call.values)


@_models("logging.shutdown")
def _shut_down_logging(m: Machine, call: Arguments) -> Value:
    files.close_log_handlers(m, call.site)
    return NONE


@_models(
    "onnx.load_external_data_for_model", "onnx.external_data_helper.load_external_data_for_model"
)
def _load_external_data(m: Machine, call: Arguments) -> Value:
    directory: Argument | None = call.find(1, "base_dir")
    if directory:
        disk.use(m, directory, "read", call)
    return NONE
