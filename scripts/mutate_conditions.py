"""Disable conditions of tempsafe_lint/flow one at a time, and count those that a test misses.

Usage: python scripts/mutate_conditions.py [--sample N] [--seed N] [--only TEXT] [TEST...]

A condition is the test of an `if`, a conditional expression or a comprehension or, where that or
the result of a predicate is made with `and` or `or`, each operand. A disabled one is false, or
true as an operand of `and`. The code is instrumented as it is imported, so only tests that run the
analysis in pytest's own process count. It needs `fork`.
"""

import argparse
import ast
import importlib.machinery
import os
import pickle
import random
import signal
import sys
from typing import NamedTuple

import pytest
from _pytest.runner import runtestprotocol

from measuring.tables import PROJECT, share

FLOW = PROJECT / "tempsafe_lint" / "flow"
TESTS = ["tests/flow", "tests/test_staging.py", "tests/test_rule_pages.py"]
SECONDS_PER_MUTANT = 60


class Condition(NamedTuple):
    file: str
    line: int
    column: int
    source: str


CONDITIONS = set()
DECISIVE = set()
"""The conditions that have had the value which disabling them takes away."""
DISABLED = set()


def switch(key, value, forced):
    if bool(value) != forced:
        DECISIVE.add(key)
    return forced if key in DISABLED else value


class Instrumenter:
    """Sends each condition through `switch`."""

    def __init__(self, file):
        self.file = file

    def wrap(self, node, forced=False):
        if isinstance(node, ast.BoolOp):
            node.values = [self.wrap(v, isinstance(node.op, ast.And)) for v in node.values]
            return node
        if isinstance(node, ast.Name) and node.id == "TYPE_CHECKING":
            return node
        key = Condition(self.file, node.lineno, node.col_offset, ast.unparse(node))
        CONDITIONS.add(key)
        arguments = [ast.Constant(tuple(key)), node, ast.Constant(forced)]
        return ast.Call(ast.Name("_switch", ast.Load()), arguments, [])

    def instrument(self, tree):
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.If | ast.IfExp):
                node.test = self.wrap(node.test)
            elif isinstance(node, ast.comprehension):
                node.ifs = [self.wrap(test, forced=True) for test in node.ifs]
            elif isinstance(node, ast.FunctionDef) and ast.unparse(node.returns or node) == "bool":
                for result in (n for n in node.body if isinstance(n, ast.Return)):
                    if isinstance(result.value, ast.BoolOp):
                        self.wrap(result.value)
        return ast.fix_missing_locations(tree)


class Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module):
        tree = ast.parse(self.get_data(self.path))
        tree = Instrumenter(os.path.relpath(self.path, FLOW)).instrument(tree)
        module._switch = switch
        exec(compile(tree, self.path, "exec"), vars(module))


class Finder:
    @staticmethod
    def find_spec(name, path, target=None):
        if not name.startswith("tempsafe_lint.flow."):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec:
            spec.loader = Loader(name, spec.origin)
        return spec


def in_a_fork(work):
    """Give what `work` returns in a child, whose caches go with it, or None if it hangs."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            with open(writing, "wb") as stream:
                pickle.dump(work(), stream)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as stream:
        answer = stream.read()
    os.waitpid(child, 0)
    return pickle.loads(answer) if answer else None


def fails(item):
    return any(report.failed for report in runtestprotocol(item, log=False))


class Plugin:
    def __init__(self, options):
        self.options, self.survivors, self.count = options, [], 0

    def pytest_runtestloop(self, session):
        import tempsafe_lint.checking.run_rules  # noqa: F401 (all of flow/ is instrumented now)
        from tempsafe_lint.checking import own_process

        own_process.speed_up()
        reached = in_a_fork(lambda: list(map(self.decisive_in, session.items)))
        if reached is None or None in reached:
            pytest.exit("the tests must pass as the code is")
        chosen = sorted(c for c in CONDITIONS if self.options.only in c.file)
        random.Random(self.options.seed).shuffle(chosen)
        for condition in sorted(chosen[: self.options.sample]):
            items = [i for i, keys in zip(session.items, reached, strict=True) if condition in keys]
            self.count += 1
            if in_a_fork(lambda: self.survives(condition, items)):  # noqa: B023
                self.survivors.append((condition, bool(items)))
        return True

    @staticmethod
    def decisive_in(item):
        DECISIVE.clear()
        return None if fails(item) else set(DECISIVE)

    @staticmethod
    def survives(condition, items):
        signal.alarm(SECONDS_PER_MUTANT)
        DISABLED.add(condition)
        return not any(map(fails, items))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tests", nargs="*", default=TESTS, metavar="TEST")
    parser.add_argument("--sample", type=int, default=100, metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--only", default="", metavar="TEXT", help="only files with it in the name")
    options = parser.parse_args()
    os.chdir(PROJECT)
    sys.meta_path.insert(0, Finder)
    plugin = Plugin(options)
    status = pytest.main(["-qq", "--tb=no", "-p", "no:cacheprovider", *options.tests], [plugin])
    for (file, line, _, source), is_reached in plugin.survivors:
        print(f"{file}:{line}: {'survives' if is_reached else 'never decides'}: {source}")
    killed = share(plugin.count - len(plugin.survivors), plugin.count)
    print(f"Tests fail for {killed} of a sample of the {len(CONDITIONS)} conditions.")
    return status


if __name__ == "__main__":
    sys.exit(main())
