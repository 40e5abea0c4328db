"""Random changes to Python source. Most keep it valid, so that they reach the analysis."""

import ast
import codecs
import re
import textwrap

WRAPPERS = (
    "if flag:\n{}",
    "if os.name == 'nt':\n    pass\nelif flag is None:\n{}\nelse:\n    return",
    "for item in items:\n{}",
    "while flag:\n{}\n    continue\nelse:\n    pass",
    "try:\n{}\nexcept OSError as error:\n    raise",
    "try:\n    risky()\nexcept Exception:\n{}",
    "try:\n    return risky()\nfinally:\n{}",
    "try:\n{}\nexcept* ValueError:\n    pass",
    "with lock, tempfile.TemporaryDirectory() as folder:\n{}",
    "with (\n    lock,  # held\n    contextlib.ExitStack() as stack,\n):\n{}",
    "match flag:\n  case [first, *rest] if first:\n{}\n  case _:\n    pass",
    "def inner():\n{}\ninner()",
    "async def inner():\n{}",
    "class Inner:\n{}",
)
STATEMENTS = (
    "return",
    "return {}",
    "yield {}",
    "raise ValueError({})",
    "assert {}",
    "del {}",
    "{} = None",
    "{} += other",
    "{0}, *rest = {0}",
    "{}: int",
    "{}.close(); risky()",
    "tempfile = os = shutil = {}",
    "self.kept = {}",
    "shutil.rmtree({})",
    "os.remove({}.name)",
    "os.chdir({})",
    "# a comment on {}",
    "text = '''{}\n  second line\n'''",
)
EXPRESSIONS = (
    "({})",
    "(\n{}  # why\n)",
    "(named := {})",
    "({} if flag else None)",
    "({} or other)",
    "(lambda: {})()",
    "[{} for item in items][0]",
    "{{'key': {}, **rest}}",
    "call(*{}, **options)",
    "str({})",
    "({} / 'child')",
    "({} + 'é中😀')",
    "({}).name",
    "(yield {})",
    "f'{{value!r:>{{width}}}}'",
    "None",
)


def _nodes(text, kind):
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, kind)]


def _rewrite_statement(rng, text, rewrite):
    """Replace the lines of some statement with what `rewrite` makes of them, unindented."""
    statements = _nodes(text, ast.stmt)
    node = rng.choice([node for node in statements if node.col_offset] or statements)
    lines = text.split("\n")
    old = textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))
    lines[node.lineno - 1 : node.end_lineno] = [
        textwrap.indent(rewrite(old), " " * node.col_offset)
    ]
    return "\n".join(lines)


def _some_name(rng, text):
    stored = [node.id for node in _nodes(text, ast.Name) if isinstance(node.ctx, ast.Store)]
    return rng.choice(stored or ["value"])


def wrap_statement(rng, text, _donor):
    wrapper = rng.choice(WRAPPERS)
    return _rewrite_statement(rng, text, lambda old: wrapper.format(textwrap.indent(old, "    ")))


def drop_or_repeat_statement(rng, text, _donor):
    return _rewrite_statement(rng, text, lambda old: rng.choice(["pass", f"{old}\n{old}"]))


def insert_statement(rng, text, donor):
    borrowed = ast.unparse(rng.choice(_nodes(donor, ast.stmt)))
    new = rng.choice([borrowed, rng.choice(STATEMENTS).format(_some_name(rng, text))])
    return _rewrite_statement(rng, text, lambda old: "\n".join(rng.sample([old, new], 2)))


def wrap_expression(rng, text, _donor):
    node = rng.choice(_nodes(text, ast.expr))
    lines = text.encode().split(b"\n")  # the columns of `ast` count bytes
    new = rng.choice(EXPRESSIONS).format(ast.get_source_segment(text, node)).encode()
    line = lines[node.lineno - 1][: node.col_offset] + new
    lines[node.lineno - 1 : node.end_lineno] = [
        line + lines[node.end_lineno - 1][node.end_col_offset :]
    ]
    return b"\n".join(lines).decode()


def rename(rng, text, _donor):
    new = rng.choice([_some_name(rng, text), "größe", "os", "tmp_dir", "_"])
    return re.sub(rf"(?<![.\w]){_some_name(rng, text)}\b", new, text)


def join_lines(rng, text, _donor):
    """Make a one-line suite, or join two statements with a semicolon."""
    end = rng.choice(list(re.finditer(r"\n +", text)))
    head = text[: end.start()]
    return head + (" " if head.endswith(":") else "; ") + text[end.end() :]


def make_async(_rng, text, _donor):
    return re.sub(r"(?m)^( *)def ", r"\1async def ", text)


CHANGES = (
    wrap_statement,
    drop_or_repeat_statement,
    insert_statement,
    wrap_expression,
    rename,
    join_lines,
    make_async,
)


def _corrupt(rng, data):
    at = rng.randrange(len(data))
    noise = rng.choice([b"", b"\0", b"\xff", b"\x0c", b"\\\n", b"(", b'"""', b"\t", b"\r", b"#"])
    return data[:at] + noise + data[at + rng.randrange(3) :]


FORMS = (
    lambda _, data: data.replace(b"\n", b"\r\n"),
    lambda _, data: data.replace(b"\n", b"\r"),
    lambda rng, data: re.sub(b"\n", lambda _: rng.choice([b"\n", b"\r\n"]), data),
    lambda _, data: data.replace(b"    ", b"\t"),
    lambda _, data: data.replace(b"    ", b"  "),
    lambda _, data: data.replace(b"\ndef ", b"\n\x0cdef "),
    lambda _, data: data.rstrip(),
    lambda _, data: codecs.BOM_UTF8 + data,
    lambda _, data: b"# coding: latin-1\n" + data.decode().encode("latin-1", "ignore"),
    _corrupt,
)


def mutate(rng, text, donor):
    """Change valid source a few times, borrowing statements from `donor`. Return its bytes."""
    for _ in range(rng.randint(1, 6)):
        try:
            changed = rng.choice(CHANGES)(rng, text, donor)
            ast.parse(changed)
        except (SyntaxError, IndexError):  # the change does not fit here, or has nothing to pick
            continue
        text = changed
    return rng.choice(FORMS)(rng, text.encode()) if rng.random() < 0.4 else text.encode()
