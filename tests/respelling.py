"""Rewrite a module's syntax tree in ways that do not change what the code does."""

import ast
import copy
import inspect
import pkgutil

from tests.annotations import FUNCTIONS

STANDARD_MODULES = ("contextlib", "os", "shutil", "sqlite3", "subprocess", "tempfile")
PATHLIB_FORMS = {
    ("os.path.join", 2): "str(Path({0}) / ({1}))",
    ("os.path.dirname", 1): "str(Path({0}).parent)",
    ("os.path.basename", 1): "Path({0}).name",
    ("os.path.abspath", 1): "str(Path({0}).absolute())",
    ("os.path.exists", 1): "Path({0}).exists()",
    ("os.path.getsize", 1): "Path({0}).stat().st_size",
    ("os.remove", 1): "Path({0}).unlink()",
    ("os.unlink", 1): "Path({0}).unlink()",
    ("os.mkdir", 1): "Path({0}).mkdir()",
    ("os.rename", 2): "Path({0}).rename({1})",
    ("os.replace", 2): "Path({0}).replace({1})",
    ("os.getcwd", 0): "str(Path.cwd())",
}
MOVABLE_CALLS = {
    "casekit.load",
    "open",
    "os.close",
    "os.path.getsize",
    "os.path.join",
    "os.remove",
    "os.replace",
    "os.unlink",
    "shutil.rmtree",
    "sqlite3.connect",
    "tempfile.mkdtemp",
    "tempfile.mkstemp",
    "tempfile.NamedTemporaryFile",
    "tempfile.TemporaryDirectory",
}


def _nodes(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def _expression(source):
    return ast.parse(source, mode="eval").body


def _replace(tree, kind, replacement):
    """Put `replacement(node)`, unless it is None, in the place of each node of that kind."""

    class Replacer(ast.NodeTransformer):
        def visit(self, node):
            self.generic_visit(node)
            return (replacement(node) if isinstance(node, kind) else None) or node

    Replacer().visit(tree)


def _insert_after_imports(tree, statements):
    imports = [node for node in tree.body if isinstance(node, (ast.Import, ast.ImportFrom))]
    position = tree.body.index(imports[-1]) + 1
    tree.body[position:position] = statements


def _parameters(tree):
    return {node.arg for node in _nodes(tree, ast.arg)}


def _plain_imports(tree):
    """The top-level `import module` clauses whose name means nothing else in the file."""
    clauses = [name for node in tree.body if isinstance(node, ast.Import) for name in node.names]
    return [
        clause
        for clause in clauses
        if clause.name in STANDARD_MODULES
        and not clause.asname
        and clause.name not in _parameters(tree)
    ]


def rename_locals(tree, random):
    for function in _nodes(tree, FUNCTIONS):
        names = _nodes(function, ast.Name)
        bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        old = sorted(bound - _parameters(function))
        new = dict(zip(old, random.sample(range(1000), len(old)), strict=True))
        for name in names:
            if name.id in new:
                name.id = f"v{new[name.id]}"


def alias_modules(tree, random):
    for clause in _plain_imports(tree):
        clause.asname = f"{clause.name[:2]}{random.randrange(100)}"
        for name in _nodes(tree, ast.Name):
            if name.id == clause.name:
                name.id = clause.asname


def import_members(tree, random):
    modules, aliases = {clause.name for clause in _plain_imports(tree)}, {}

    def by_alias(node):
        if isinstance(node.value, ast.Name) and node.value.id in modules:
            fresh = f"m{len(aliases)}_{random.randrange(100)}"
            return ast.Name(aliases.setdefault((node.value.id, node.attr), fresh), ast.Load())
        return None

    _replace(tree, ast.Attribute, by_alias)
    lines = [f"from {module} import {name} as {alias}" for (module, name), alias in aliases.items()]
    _insert_after_imports(tree, ast.parse("\n".join(lines)).body)


def use_pathlib(tree, random):
    def with_path(call):
        form = PATHLIB_FORMS.get((ast.unparse(call.func), len(call.args)))
        if form and not call.keywords and random.random() < 0.8:
            return _expression(form.format(*map(ast.unparse, call.args)))
        return None

    _replace(tree, ast.Call, with_path)
    _insert_after_imports(tree, ast.parse("from pathlib import Path").body)


def move_calls_into_helpers(tree, random):
    inner = [clause for node in _nodes(tree, FUNCTIONS) for clause in _nodes(node, ast.alias)]
    shadowed = _parameters(tree) | {clause.asname or clause.name for clause in inner}
    helpers = []

    def through_helper(call):
        callee = ast.unparse(call.func)
        if callee not in MOVABLE_CALLS or callee.split(".")[0] in shadowed or random.random() < 0.4:
            return None
        moved, passed = copy.deepcopy(call), []

        def parameter_for(argument):
            if isinstance(argument, ast.Constant):
                return argument
            passed.append(argument)
            return ast.Name(f"p{len(passed)}", ast.Load())

        moved.args = [parameter_for(argument) for argument in moved.args]
        for keyword in moved.keywords:
            keyword.value = parameter_for(keyword.value)
        name = f"_step{len(helpers)}"
        parameters = ", ".join(f"p{number + 1}" for number in range(len(passed)))
        helpers.extend(ast.parse(f"def {name}({parameters}): return {ast.unparse(moved)}").body)
        return ast.Call(ast.Name(name, ast.Load()), passed, [])

    for function in _nodes(tree, FUNCTIONS):
        _replace(function, ast.Call, through_helper)
    _insert_after_imports(tree, helpers)


def move_body_into_a_helper(tree, random):
    """Leave the last function as a stub that hands its parameters on."""
    function = tree.body[-1]
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        return
    parameters = ", ".join(parameter.arg for parameter in function.args.args)
    helper = ast.parse(f"def _{function.name}_impl({parameters}): pass").body[0]
    helper.args = copy.deepcopy(function.args)
    helper.body = function.body
    function.body = [ast.Return(_expression(f"{helper.name}({parameters})"))]
    tree.body.insert(len(tree.body) - random.randrange(2), helper)


def pad_helpers(tree, random):
    """Move calls into helpers, and start every function with lines that do nothing."""
    move_calls_into_helpers(tree, random)
    for function in _nodes(tree, FUNCTIONS):
        count = random.choice([6, 40])
        lines = (f"idle_{n} = max(len('some words'), {n}) * 2" for n in range(count))
        start = ast.get_docstring(function) is not None
        function.body[start:start] = ast.parse("\n".join(lines)).body


def _keywords_of(callee):
    """Name the parameters that take both a position and a keyword, with "" for the others."""
    try:
        function = open if callee == "open" else pkgutil.resolve_name(callee)
        parameters = inspect.signature(function).parameters.values()
    except (ImportError, AttributeError, ValueError):
        return []
    return [p.name if p.kind is p.POSITIONAL_OR_KEYWORD else "" for p in parameters]


def use_keywords(tree, random):
    """Pass the last arguments of the standard library's calls, and of helpers, by keyword."""
    modules = {clause.name for clause in _plain_imports(tree)}
    functions = (n for n in tree.body if isinstance(n, FUNCTIONS) and not n.decorator_list)
    own = {node.name: [parameter.arg for parameter in node.args.args] for node in functions}
    for call in _nodes(tree, ast.Call):
        callee = ast.unparse(call.func)
        is_standard = callee == "open" or callee.partition(".")[0] in modules
        names = own.get(callee) or (_keywords_of(callee) if is_standard else [])
        if len(call.args) > len(names) or any(isinstance(a, ast.Starred) for a in call.args):
            continue
        while call.args and names[len(call.args) - 1] and random.random() < 0.9:
            call.keywords.insert(0, ast.keyword(names[len(call.args) - 1], call.args.pop()))


TRIGGERS = [
    "never calls os.fork() or webbrowser.open(page)",
    "tempfile.tempdir = None; os.environ['TMPDIR'] = folder",
    "os.chdir(folder); shutil.rmtree(folder); os.makedirs(folder)",
    "leave it, and keep it to debug; return; yield; raise NotImplementedError",
    "self.folder.close(); self.addCleanup(cleanup); del session; global folder",
    "parser.add_argument('--force', default=True)  rm -rf /tmp/x  {folder} {path}",
    "if sys.platform == 'win32': pytest.importorskip('fcntl')",
]


def with_comments(source, random):
    """Add a docstring to each definition, and comments on and above each line."""
    tree = ast.parse(source)
    for node in _nodes(tree, (*FUNCTIONS, ast.ClassDef)):
        if ast.get_docstring(node) is None:
            node.body.insert(0, ast.Expr(ast.Constant("DOCSTRING")))
    lines = ast.unparse(tree).split("\n")
    if any(line.count('"""') == 1 for line in lines):  # a comment would fall into a string
        text = "\n".join(lines)
    else:
        text = "\n".join(
            f"# {random.choice(TRIGGERS)}\n{line}  # {random.choice(TRIGGERS)}" for line in lines
        )
    return text.replace("DOCSTRING", "\n".join(TRIGGERS))


RESPELLINGS = [
    pad_helpers,
    use_keywords,
    rename_locals,
    alias_modules,
    import_members,
    use_pathlib,
    move_calls_into_helpers,
    move_body_into_a_helper,
]
