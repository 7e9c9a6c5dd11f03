"""A workbook with a sheet for each table. Rows go to disk as they come."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from tempfile import TemporaryDirectory
from typing import IO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from tropes_apps.exports import listings
from tropes_apps.exports.methods import methods_text
from tropes_apps.figures.study_figures import Figures
from tropes_apps.figures.tables import Cell, Column
from tropes_apps.mistakes import one_line

SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 16_000  # A cell holds 32,767 units of UTF-16, and a character may take two.
_NUMBERS = {"text": "@", "count": "#,##0", "rate": "0.0", "number": "0.000", "p": "[<0.001]0.0E+00;0.000"}
_WIDTHS = {"left": 55, "right": 55, "document": 34, "note": 40, "meaning_1": 45, "meaning_2": 45, "between": 30}
_WIDTHS |= {"lemmas": 80, "passage": 100, "item": 28}
_SHEET_NAMES = {"groups": "Density", "trend_points": "Trend points"}
_ABOUT_WIDTH = 120


def write_workbook(figures: Figures, file: IO[bytes]) -> None:
    """Write the methods and notes, each table, and the listings. A sheet's first row is its header."""
    with TemporaryDirectory() as scratch:
        book = _Book(file, scratch)
        about, notes = book.workbook.add_worksheet("About"), []
        for table in map(figures.table, figures.names):
            name = _SHEET_NAMES.get(table.name, table.name.replace("_", " ").capitalize())
            book.add(name, table.columns, table.rows or [[table.note]])
            notes.append((name, f"{table.title}. {table.note}"))
        for listing in listings.of_study(figures):
            book.add(listing.name, listing.columns, listing.rows)
            notes.append((listing.name, listing.note))
        _, paragraph, *references = methods_text(figures).split("\n\n")
        basis = [("Counted", figures.basis)] * bool(figures.checking.words)
        methods = [("Methods", paragraph), *(("Reference", one) for one in references[1:])]
        book.fill_about(about, [("Study", figures.study.path.stem), *basis, *notes, *methods])
        try:
            book.workbook.close()
        except FileCreateError as error:
            raise OSError(f"Cannot write the workbook: {error}") from error


class _Book:
    def __init__(self, file: IO[bytes], scratch: str) -> None:
        self.workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch})
        self.workbook.set_properties({"author": "tropes"})
        style = self.workbook.add_format
        self.styles = {name: style({"num_format": code}) for name, code in _NUMBERS.items()}
        self.left, self.word = style({"num_format": "@", "align": "right"}), style({"num_format": "@", "bold": True})
        self.heading = style({"bold": True, "bottom": 1, "bg_color": "#EEF2F6"})
        self.label, self.prose = style({"bold": True, "valign": "top"}), style({"text_wrap": True, "valign": "top"})

    def add(self, name: str, columns: Sequence[Column], rows: Iterable[Sequence[Cell]]) -> None:
        """Write a table. What a sheet cannot hold goes on in `Name 2`."""
        styles = [{"left": self.left, "word": self.word}.get(one.key, self.styles[one.style]) for one in columns]
        for number, page in enumerate(_pages(iter(rows), SHEET_ROWS - 1), start=1):
            sheet = self.workbook.add_worksheet(name if number == 1 else f"{name} {number}")
            for place, column in enumerate(columns):
                least = 18 if column.style == "text" else 10
                sheet.set_column(place, place, _WIDTHS.get(column.key, min(max(len(column.label) + 4, least), 40)))
                sheet.write_string(0, place, _text(column.label), self.heading)
            line = 0
            for line, row in enumerate(page, start=1):
                for place, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(line, place, _text(cell), styles[place])
                    elif cell is not None:
                        sheet.write_number(line, place, cell, styles[place])
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, line, len(columns) - 1)

    def fill_about(self, sheet: Worksheet, rows: Sequence[tuple[str, str]]) -> None:
        sheet.set_column(0, 0, 18)
        sheet.set_column(1, 1, _ABOUT_WIDTH)
        for line, (label, text) in enumerate(rows):
            sheet.set_row(line, min(15 * (len(text) // _ABOUT_WIDTH + 1) + 3, 409))
            sheet.write_string(line, 0, label, self.label)
            sheet.write_string(line, 1, _text(text), self.prose)


def _pages(rows: Iterator[Sequence[Cell]], size: int) -> Iterator[Iterable[Sequence[Cell]]]:
    """Cut rows into pages without holding them. There is a first page even if there is no row."""
    for number in count():
        if not (first := list(islice(rows, 1))) and number:
            return
        yield chain(first, islice(rows, size - 1))


def _text(cell: str) -> str:
    text = one_line(cell)
    if len(text) > _CELL_CHARACTERS:
        return f"{text[:_CELL_CHARACTERS]}…"
    return f"{text} " if text.startswith("<r>") else text  # XlsxWriter would take <r>...</r> for its own markup.
