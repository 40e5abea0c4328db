"""Read the tables of corpus/, and print tables of figures."""

import csv
from pathlib import Path

from measuring.programs import MeasurementError

PROJECT = Path(__file__).resolve().parents[2]
CORPUS = PROJECT / "corpus"


def read_table(path, **choices):
    """Read tab-separated rows as dictionaries. `choices` gives a column's allowed values."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        rows = []
        for row in reader:
            where = f"{path}:{reader.line_num}"
            if None in row or None in row.values():
                raise MeasurementError(f"{where}: expected {len(reader.fieldnames)} columns")
            for column, allowed in choices.items():
                if row.get(column) not in allowed:
                    raise MeasurementError(f"{where}: {column} is not one of {', '.join(allowed)}")
            rows.append(row)
    return rows


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "0/0"


def print_table(header, rows):
    """Print Markdown, which reads well in a terminal and can be pasted into the docs."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)
