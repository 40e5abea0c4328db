"""Generate small programs that have temp-file bugs and still work on Linux.

A program is a function `main` that collects values in `out`. In a template, `@` becomes a number
that keeps its names apart, and a line `...` becomes more generated code.
"""

from textwrap import dedent

HEADER = """\
import contextlib
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

import casekit
"""

BUGS = [
    """
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as note@:  # reopened
        note@.write("text @")
        note@.flush()
        ...
        out.append(casekit.load(note@.name))
    """,
    """
    blob@ = tempfile.NamedTemporaryFile()
    Path(blob@.name).write_bytes(b"@")
    ...
    out.append(blob@.read())
    blob@.close()
    """,
    """
    with tempfile.NamedTemporaryFile() as left@, tempfile.NamedTemporaryFile() as right@:
        ...
        out.append(casekit.load(left@.name) + casekit.load(right@.name))
    """,
    """
    with tempfile.TemporaryDirectory() as folder@:
        db@ = sqlite3.connect(os.path.join(folder@, "cache.db"))  # still held
        db@.execute("create table t (x)")
        ...
        out.append(db@.execute("select count(*) + @ from t").fetchall())
    """,
    """
    with tempfile.TemporaryDirectory() as folder@:
        if len(out) % 2:
            log@ = open(f"{folder@}/log.txt", "w")
            out.append(log@.write("@"))
        ...
    """,
    """
    with tempfile.TemporaryDirectory() as folder@:
        with sqlite3.connect(f"{folder@}/cache.db") as db@:
            db@.execute("create table t (x)")
            ...
        out.append(os.listdir(folder@))
    """,
    """
    with tempfile.NamedTemporaryFile(delete=False) as blob@:
        try:
            out.append(blob@.write(b"@"))
            ...
        finally:
            os.unlink(blob@.name)
    """,
    """
    before@ = os.getcwd()
    try:
        with tempfile.TemporaryDirectory() as folder@:
            os.chdir(folder@)
            Path("made@.txt").write_text("x")
            ...
            out.append(os.listdir())
    finally:
        os.chdir(before@)
    """,
    """
    with tempfile.NamedTemporaryFile() as blob@:
        blob@.write(b"@")
        ...
        out.append(os.path.getsize(blob@.name) < 9)
    """,
    """
    _, path@ = tempfile.mkstemp(suffix=".bin")
    try:
        ...
        out.append(Path(path@).write_bytes(b"@"))
    finally:
        os.remove(path@)
    """,
    """
    folder@ = tempfile.TemporaryDirectory()
    Path(folder@.name, "a.txt").write_text("@")
    ...
    out.append(os.listdir(folder@.name))
    """,
    """
    spool@ = tempfile.TemporaryFile()
    spool@.write(b"@")
    ...
    out.append(spool@.tell())
    """,
    # From here on, the plain fix would break the program.
    """
    fd@, path@ = tempfile.mkstemp()
    with os.fdopen(fd@, "w") as note@:
        os.remove(path@)
        ...
        out.append(os.fstat(fd@).st_size)
    """,
    """
    with tempfile.TemporaryDirectory() as folder@:
        db@ = sqlite3.connect(os.path.join(folder@, "cache.db"))
        kept@ = {"rows": db@.execute("select @ union select 0")}
        ...
    out.append(kept@["rows"].fetchall())
    """,
    """
    with tempfile.TemporaryDirectory() as folder@:
        log@ = open(os.path.join(folder@, "log.txt"), "w")
        write@ = log@.write
        ...
    out.append(write@("@"))
    """,
    """
    with tempfile.NamedTemporaryFile() as blob@:
        out.append(casekit.load(blob@.name))
        ...
        blob@.close()
        out.append(os.path.exists(blob@.name))
    """,
    """
    with tempfile.NamedTemporaryFile(delete=False) as blob@:
        later@ = lambda: blob@.write(b"@")
        os.unlink(blob@.name)
        ...
        out.append(later@())
    """,
    """
    fd@, path@ = tempfile.mkstemp()
    numbers@ = [fd@]
    os.remove(path@)
    ...
    out.append(os.write(numbers@[0], b"@"))
    """,
    """
    with tempfile.TemporaryFile() as spool@:
        spool@.write(b"@")
        out.append(len(spool@.read()) < 9)
        ...
        spool@.write(b"more")
        out.append(spool@.tell())
    """,
]

UNSEEN = [  # what the interpreter does not see, or what has no safe fix on most routes
    """
    fd@, path@ = tempfile.mkstemp()
    os.remove(path@)
    previous@ = None
    for key@ in b"ba":
        if previous@ is not None:
            os.close(fd@)
        previous@ = key@
    ...
    """,
    """
    options@ = {key: True for key in ["delete"]}
    draft@ = tempfile.NamedTemporaryFile(dir=".", **options@)
    os.replace(draft@.name, "moved@")
    os.replace("moved@", draft@.name)
    draft@.close()
    ...
    """,
    """
    folder@ = tempfile.mkdtemp()
    page@ = tempfile.NamedTemporaryFile(dir=folder@, delete=False)
    ...
    out.append(len(os.listdir(folder@))) or shutil.rmtree(folder@)
    """,
    """
    folder@ = tempfile.mkdtemp()
    try:
        db@ = sqlite3.connect(os.path.join(folder@, "a.db"))
        db@.executescript("pragma journal_mode=wal; create table t (x)")
        ...
    except casekit.Failure:
        shutil.rmtree(folder@)
        raise
    out.append(len(os.listdir(folder@)))
    """,
]

SURROUNDINGS = [
    """
    if len(out) % 3 != 1:
        ...
    else:
        ...
    """,
    """
    for turn@ in range(3):
        ...
        out.append(turn@)
    """,
    """
    try:
        ...
    except casekit.Failure:
        out.append("caught @")
    finally:
        out.append("finally @")  # always
    """,
    """
    with contextlib.suppress(casekit.Failure):
        ...
    """,
]

STEPS = [
    "out.append(@)",
    "# Comment @.\nout.append('@')  # and another",
    "out.append('''text @\0\0  at the margin\0''')",
    "tmp_dir = temp_dir = fd = cwd = stack = @\nout.append([tmp_dir, temp_dir, fd, cwd, stack])",
    "if len(out) % 4 == 3: return out",
    "if len(out) % 5 == 2:\n    raise casekit.Failure",
    "out.append((lambda: len(out))()); out.append(@)",
]
LOOP_STEPS = ["if len(out) % 2: continue", "if len(out) % 3 == 0:\n    break"]


def program(random, bugs=BUGS):
    numbers = iter(range(10_000))

    def fill(template, depth, in_loop):
        text = dedent(template).strip().replace("@", str(next(numbers)))
        for line in text.split("\n"):
            if line.strip() == "...":
                inner = block(depth + 1, in_loop or text.startswith("for "))
                yield from (line.removesuffix("...") + more for more in inner)
            else:
                yield line

    def block(depth, in_loop):
        for _ in range(random.randint(1, 2)):
            steps = STEPS + LOOP_STEPS * in_loop
            kinds = [[bugs, SURROUNDINGS], [BUGS, SURROUNDINGS, steps], [BUGS, steps, steps]]
            kind = random.choice(kinds[depth]) if depth < len(kinds) else steps
            yield from fill(random.choice(kind), depth, in_loop)

    body = ["out = []", *block(0, in_loop=False), "return out"]
    text = "".join(f"    {line}\n" for line in body).replace("\0", "\n")
    return f"{HEADER}\n\n{random.choice(['', 'async '])}def main():\n{text}"
