"""Shows a study's tables as plain text."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from tropes_apps.figures.study_figures import Figures
from tropes_apps.figures.tables import Cell, Table, show
from tropes_apps.mistakes import printable

_WIDTH, _LEMMAS_WIDTH = 110, 56
_ONLY_IN_FILES = ("documents", "trend_points", "checking", "parts_of_speech")
_ONLY_WITH_ROWS = ("mappings", "kinds", "key_mappings", "key_kinds", "extended_metaphors")
_NARROWED = ("other_count", "log_likelihood", "design_effect", "centre", "end", "passage")


def describe(figures: Figures, *, top: int) -> str:
    """Return every group, and the first `top` rows of each longer table."""
    tables = (figures.table(name) for name in figures.names if name not in _ONLY_IN_FILES)
    parts = ["\n".join(_lines(table, top)) for table in tables if len(table.rows) or table.name not in _ONLY_WITH_ROWS]
    return printable("\n\n".join([*parts, textwrap.fill(figures.basis, _WIDTH)]))


def _lines(table: Table, top: int) -> Iterator[str]:
    rows = _first_rows(table, top)
    yield table.title + (f" ({len(rows):,} of {len(table.rows):,} rows)" if len(rows) < len(table.rows) else "")
    hidden = (*_NARROWED, "density") if table.name == "trend" else _NARROWED
    columns = []
    for index, column in enumerate(table.columns):
        if rows and column.key not in hidden:
            cells = [
                " ".join(printable(cell).split())
                for cell in (column.label, *(show(row[index], column.style) for row in rows))
            ]
            if column.key == "lemmas":
                cells = [_first_of(cell) for cell in cells]
            width = max(map(cell_len, cells))
            gaps = [" " * (width - cell_len(cell)) for cell in cells]
            columns.append([c + g if column.style == "text" else g + c for c, g in zip(cells, gaps, strict=True)])
    yield from (("  " + "  ".join(line)).rstrip() for line in zip(*columns, strict=True))
    yield textwrap.fill(table.note, _WIDTH)


def _first_of(listed: str) -> str:
    """Cut a list after the last item that fits."""
    return listed if len(listed) <= _LEMMAS_WIDTH else f"{listed[:_LEMMAS_WIDTH].rsplit(', ', 1)[0]}, ..."


def _first_rows(table: Table, top: int) -> Sequence[Sequence[Cell]]:
    if table.name == "groups":
        return table.rows
    if table.name == "differences" and len(table.rows) > top:
        return sorted(table.rows, key=lambda row: row[-2] if isinstance(row[-2], float) else 1)[:top]
    if not table.name.startswith("key_"):
        return table.rows[:top]
    share, seen, rows = max(top // max(len({row[0] for row in table.rows}), 1), min(top, 5)), Counter[Cell](), []
    for row in table.rows:
        seen[row[0]] += 1
        if seen[row[0]] <= share:
            rows.append(row)
    return rows
