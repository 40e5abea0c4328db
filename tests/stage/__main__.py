"""Usage: python -m tests.stage SCRATCH [OTHER_DEVICE]

Perform the runs of SCRATCH/plan.json, and write what each did to SCRATCH/outcomes.json.
"""

import ast
import asyncio
import contextlib
import functools
import gc
import inspect
import json
import os
import sys
import warnings
from pathlib import Path
from unittest import mock

import casekit

from tests.stage import directions
from tests.stage.guard import Guard, Recorded, Stopped
from tests.stage.scene import Scene


def open_descriptors():
    found = set()
    for descriptor in range(512):
        with contextlib.suppress(OSError):
            os.fstat(descriptor)
            found.add(descriptor)
    return found


@functools.cache
def compiled(path):
    return compile(path.read_bytes(), str(path), "exec")


def load(path):
    """Execute a fixture afresh, so that its imports see what a condition has replaced."""
    module = {"__name__": path.stem}
    exec(compiled(path), module)
    return module


def evaluate(code, path, scene):
    """Run the statements of `code`, and return the value of the last, driven to its end."""
    *steps, last = ast.parse(code).body
    namespace = {**load(path), **directions.names(scene)}
    exec(ast.unparse(ast.Module(steps, [])), namespace)
    value = eval(ast.unparse(last), namespace)
    if inspect.iscoroutine(value):
        return asyncio.run(value)
    return list(value) if inspect.isgenerator(value) else value


def attempt(run, path, scene):
    """Return the result as text, and the harm that ended the run, if any."""
    perform = functools.partial(evaluate, run["code"], path, scene)
    value = "an expected error"
    try:
        with directions.CONDITIONS[run["condition"]](scene, perform):
            value = perform()
    except casekit.Failure as failure:
        value = type(failure)
    except Recorded as recorded:
        return None, [f"would lose {name}" for name in scene.kept_in(recorded.paths)]
    except Stopped as stopped:
        return None, list(stopped.args)
    except Exception as error:
        return None, [f"raised {type(error).__name__}: {error}"]
    return "a path" if str(value).startswith(str(scene.root)) else repr(value), []


def observe(run, path, scene):
    before = open_descriptors()
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        result, harms = attempt(run, path, scene)
        gc.collect()
    harms += [f"warned: {item.message}" for item in warned if item.category is ResourceWarning]
    harms += ["leaked a descriptor" for _ in open_descriptors() - before]
    harms += [f"lost {name}" for name in scene.lost()]
    left, made = scene.new_entries()
    if run["condition"] == "keeping":
        made += left
    elif left and not run["recorded"]:
        harms.append(f"left behind: {', '.join(left)}")
    with mock.patch.object(sys, "unraisablehook", lambda event: harms.append(unraisable(event))):
        scene.kept_alive.clear()
    return {"result": result, "made": made, "harms": harms}


def unraisable(event):
    return f"raised {event.exc_type.__name__} in __del__: {event.exc_value}"


def main(scratch, other_device=None):
    sys.dont_write_bytecode = True  # writing it renames a file outside the scratch folder
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime would open connections of its own
    plan = json.loads((scratch / "plan.json").read_text(encoding="utf-8"))
    Scene(scratch / "imports").enter()
    for file in {run["file"] for run in plan}:
        load(scratch / file)
    gc.freeze()  # keeps the libraries out of the collection that follows each run
    guard, outcomes = Guard(), []
    for number, run in enumerate(plan):
        elsewhere = other_device / str(number) if run["condition"] == "across-devices" else None
        scene = Scene(scratch / str(number), elsewhere)
        roots = [scratch, other_device or scratch]
        with mock.patch.dict(os.environ), guard.confine(roots, run["recorded"]):
            scene.enter()
            outcomes.append(observe(run, scratch / run["file"], scene))
    (scratch / "outcomes.json").write_text(json.dumps(outcomes), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
