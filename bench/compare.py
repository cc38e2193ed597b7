"""Times qlearn beside its peers, and on shapes and sizes that nobody tuned it for.

With no arguments it runs everything, and writes the tables into docs/performance.md.
"""

import argparse
import re
from collections.abc import Callable, Iterator

import races
import shapes
import sizes
from measuring import ROOT

TABLES: dict[str, Callable[[str, int], Iterator[str]]] = {
    "races": races.table,
    "shapes": shapes.table,
    "sizes": sizes.table,
}


def write_into_manual(name: str, lines: list[str]) -> None:
    page = ROOT / "docs/performance.md"
    marked = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page.write_text(marked.sub(lambda _: "\n".join(lines) + "\n", page.read_text(), count=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=TABLES)
    parser.add_argument(
        "rows", nargs="?", default="", help="print only the rows that hold this text"
    )
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    for name in [given.table] if given.table else TABLES:
        lines = []
        for line in TABLES[name](given.rows, given.repeats):
            print(line, flush=True)
            lines.append(line)
        if not given.rows:
            write_into_manual(name, lines)


if __name__ == "__main__":
    main()
