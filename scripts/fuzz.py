"""Check and fix mutated fixtures, to find crashes and bad fixes. The mutants are never run.

Usage: python scripts/fuzz.py [--seed N] [--count N] [--keep DIR]

The same seed and fixtures give the same mutants. Each kind of failure is shown once, with its
shortest mutant. Exits with 1 when there is one.
"""

import argparse
import ast
import faulthandler
import random
import traceback
import warnings
from collections import Counter
from pathlib import Path

from measuring.mutations import mutate
from measuring.programs import run_script
from measuring.syntax import syntax_damage
from measuring.tables import PROJECT
from tempsafe_lint.checking.documents import check_document
from tempsafe_lint.checking.fix_loop import apply_fixes
from tempsafe_lint.codes import CANNOT_ANALYSE
from tempsafe_lint.settings import Settings
from tempsafe_lint.source.decoding import EditError, UnreadableError, decode

HANG_SECONDS = 60


def read_originals():
    """Each top-level definition of the fixtures, with its file's imports and what it refers to."""
    originals = []
    for path in sorted((PROJECT / "fixtures").rglob("*.py")):
        text = path.read_text(encoding="utf-8")
        lines = text.split("\n")
        shared, definitions = [], {}
        for node in ast.parse(text).body:
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            source = "\n".join(lines[first - 1 : node.end_lineno])
            if hasattr(node, "name"):
                definitions[node.name] = source
            elif not isinstance(node, ast.Expr):
                shared.append(source)
        for name, source in definitions.items():
            used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
            needed = [part for other, part in definitions.items() if other in {name, *used}]
            originals.append("\n".join([*shared, *needed, ""]))
    return originals


def failures(data, settings, unsafe, tally):
    """Yield the kind and the details of each thing that goes wrong with one input."""
    try:
        document = decode(data)
    except UnreadableError:
        return
    checked = check_document(document, settings)
    tally["findings"] += len(checked.reported)
    for finding in checked.reported:
        if finding.code == CANNOT_ANALYSE and "internal error" in finding.message:
            yield finding.message, ""
        if finding.fix:
            # The fix loop drops a broken fix in silence, so try each one without it.
            tally["fixes"] += 1
            try:
                error = syntax_damage(data, document.edited(finding.fix.edits).data)
            except EditError:
                continue
            if error:
                yield f"the fix for {finding.code} breaks the syntax", error
    fixed = apply_fixes(checked, settings, unsafe).document.data
    if fixed != data:
        tally["changed files"] += 1
        if error := syntax_damage(data, fixed):
            yield "the fixed file does not parse", error
        again = apply_fixes(check_document(decode(fixed), settings), settings, unsafe)
        if again.document.data != fixed:
            yield "a second run changes the file again", ""


def try_mutant(data, settings, unsafe, tally):
    # Ends the run with a traceback, also when native code is what hangs.
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    try:
        return list(failures(data, settings, unsafe, tally))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        return [(f"{type(error).__name__} at {place}", traceback.format_exc(limit=-4))]
    finally:
        faulthandler.cancel_dump_traceback_later()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000, help="how many mutants to try")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="save failing mutants, and the last one tried"
    )
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    faulthandler.enable()
    warnings.simplefilter("ignore", SyntaxWarning)

    originals = read_originals()
    tally, by_kind = Counter(mutants=options.count), {}
    for number in range(options.count):
        name = f"{options.seed}-{number}"
        rng = random.Random(name)
        data = mutate(rng, rng.choice(originals), rng.choice(originals))
        strict, unsafe = rng.random() < 0.3, rng.random() < 0.7
        target = rng.choice([(3, 8), (3, 10), (3, 12)])
        if options.keep:
            (options.keep / "last.py").write_bytes(data)
        settings = Settings(strict=strict, target_version=target)
        for kind, details in try_mutant(data, settings, unsafe, tally):
            case = f"mutant {name}, {strict=}, {unsafe=}, {target=}\n{details}"
            by_kind.setdefault(kind, []).append((data, case))
            if options.keep:
                (options.keep / f"{name}.py").write_bytes(data)

    for kind, cases in by_kind.items():
        data, case = min(cases, key=lambda pair: len(pair[0]))
        source = data.decode(errors="backslashreplace").replace("\r\n", "\n").replace("\r", "\n")
        print(f"=== {kind} ({len(cases)} times): {case}\n{source}\n")
    counts = ", ".join(f"{count} {what}" for what, count in tally.items())
    print(f"{counts}, {len(by_kind)} kinds of failure")
    return 1 if by_kind else 0


if __name__ == "__main__":
    run_script(main)
