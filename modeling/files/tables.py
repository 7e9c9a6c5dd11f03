"""Reads named columns from CSV, TSV, XLSX and JSON lines, as people and spreadsheets save them."""

import csv
import json
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, time
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict, Unpack

from .headers import HEADER_WITHIN, Columns, Line, distinct_names, find_header, headers_in, last_header_row
from .reading import MAX_FILE_BYTES, check_office_file, read_text

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", *JSON_SUFFIXES)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\uffff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FORMULA = re.compile(r"'*\s*[=+\-@]")


class _Dialect(TypedDict, total=False):
    delimiter: str
    skipinitialspace: bool
    quoting: Literal[0, 3]
    strict: bool


class Row(NamedTuple):
    """One record of a table.

    Attributes:
        place: The file and the row or line, for messages.
        cells: Values by role: text, or in a JSON file any value. A role that the record lacks is left out.
        fault: If the record cannot be read, a sentence that says so and names its place.
        names: The names of all the columns.
        values: The record's values in their order.
        taken: Which of them have a role.
        after_gap: Whether an empty row parts it from the record before.
    """

    place: str
    cells: dict[str, object]
    fault: str = ""
    names: Sequence[str] = ()
    values: Sequence[object] = ()
    taken: Collection[int] = ()
    after_gap: bool = False

    @property
    def named(self) -> dict[str, str]:
        """Every cell as trimmed text, by its column's name. The second of two columns `age` is `age (2)`."""
        pairs = zip_longest(self.names, self.values[: len(self.names)])
        return {name: cell_text(value).strip() for name, value in pairs if name}

    @property
    def others(self) -> dict[str, str]:
        """Those of the `named` cells that have no role."""
        taken = {self.names[index] for index in self.taken}
        return {name: text for name, text in self.named.items() if name not in taken}


class Table(NamedTuple):
    """A table's rows, read as they are asked for, and at most how many there are. Empty rows are left out."""

    rows: Iterator[Row]
    size: int


def read_table(path: Path, columns: Columns) -> Table:
    """Open a table. Its header may lie below a title, and in a workbook on any sheet.

    Raises:
        ValueError: The file is no table, is past the limits, or lacks a required column.
    """
    if path.suffix.lower() == ".xlsx":
        return _read_workbook(path, columns)
    text = read_text(path)
    if path.suffix.lower() in JSON_SUFFIXES:
        return _read_json(path, text, columns)
    return _read_separated(path, text, columns)


def read_whole_table(path: Path, columns: Columns) -> Iterator[Row]:
    """Yield a table's rows, and raise `ValueError` at one that cannot be read."""
    for row in read_table(path, columns).rows:
        if row.fault:
            raise ValueError(row.fault)
        yield row


def record_row(place: str, record: Mapping[str, object], columns: Columns) -> Row:
    """Make a row of a record that names its own values."""
    values, places = list(record.values()), columns.match(record)
    picked = {role: values[index] for role, index in places.items()}
    return Row(place, picked, "", distinct_names(record), values, places.values())


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    """Undo `guard_formula`."""
    return text.removeprefix("'") if _FORMULA.match(text) else text


def cell_text(value: object) -> str:
    """Write a workbook's or a JSON file's value as a CSV file would have it."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    elif isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _rows_below(source: str, header: Line, lines: Iterable[Line], columns: Columns, *, ragged: bool) -> Iterator[Row]:
    """Pick the columns from rows. A workbook's are `ragged`: their length says nothing."""
    lines = iter(lines)
    top = list(islice(lines, HEADER_WITHIN + 2))
    last, names, places = last_header_row(header, top), distinct_names(header[1]), columns.match(header[1])
    previous = 0
    for number, cells in chain(top, lines):
        # Files that were joined end to end repeat their header.
        if number <= last or not "".join(cells).strip() or (len(cells) > 1 and cells == header[1]):
            continue
        place = f"{source}, row {number}"
        if not ragged and "".join(cells[len(names) :]).strip():
            yield Row(
                place, {}, f"{place} has more cells than the header. Put quotes around text that has a separator in it."
            )
        else:
            cells = cells + [""] * (len(names) - len(cells)) if ragged else cells
            picked: dict[str, object] = {role: cells[index] for role, index in places.items() if index < len(cells)}
            yield Row(place, picked, "", names, cells, places.values(), 0 < previous < number - 1)
        previous = number


def _split(text: str, **dialect: Unpack[_Dialect]) -> Iterator[Line]:
    # Not a StringIO, which would hold the text again at four bytes a character.
    return enumerate(csv.reader((line[0] for line in _LINE.finditer(text)), **dialect), start=1)


def _read_separated(path: Path, text: str, columns: Columns) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    readings = [
        list(islice(_split(text, delimiter=mark, skipinitialspace=True), HEADER_WITHIN)) for mark in _SEPARATORS
    ]
    index, header = find_header(path, readings, columns)
    mark = _SEPARATORS[index] if len(header[1]) > 1 else _NO_SEPARATOR
    # Spaces after the separator are layout if the header has them too. Otherwise they belong to the text.
    is_spaced = header not in islice(_split(text, delimiter=_SEPARATORS[index]), HEADER_WITHIN)
    dialect: _Dialect = {"delimiter": mark, "skipinitialspace": is_spaced}
    if broken := _first_broken_quote(text, dialect):
        # Programs write tabs and single columns without quoting, so there a quote is a part of the text.
        if mark not in ("\t", _NO_SEPARATOR):
            raise ValueError(
                f'{path}, row {broken} has a stray quote ("). Mend it, or save the table from a spreadsheet.'
            )
        dialect["quoting"] = csv.QUOTE_NONE
    size = sum(1 for _ in _split(text, **dialect)) - header[0]
    return Table(_rows_below(str(path), header, _split(text, **dialect), columns, ragged=False), size)


def _first_broken_quote(text: str, dialect: _Dialect) -> int | None:
    """Find a row whose quotes break CSV's rules. Read leniently, it would swallow the rows after it."""
    number = 0
    try:
        for number, cells in _split(text, **(dialect | {"strict": True})):
            if dialect["delimiter"] == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                return number
    except csv.Error:
        return number + 1
    return None


def read_sheets(path: Path) -> list[list[Line]]:
    """Return the rows of each sheet of a workbook as text, without the empty ones."""
    check_office_file(path)
    from openpyxl import load_workbook

    sheets = []
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs state too small a range.
                rows = enumerate(sheet.iter_rows(values_only=True), start=1)
                sheets.append(
                    [(number, list(map(_workbook_text, row))) for number, row in rows if row.count(None) < len(row)]
                )
    except Exception as error:  # openpyxl has no one class for a file that it cannot parse.
        raise ValueError(f"{path} is damaged or is no Excel workbook. Open it and save it anew.") from error
    return sheets


def _read_workbook(path: Path, columns: Columns) -> Table:
    sheets = read_sheets(path)
    tops = [lines[:HEADER_WITHIN] for lines in sheets]
    find_header(path, tops, columns)
    fitting = [index for index, top in enumerate(tops) if headers_in(top, columns)]

    def all_rows() -> Iterator[Row]:
        for index in fitting:
            _, header = find_header(path, [tops[index]], columns)
            name = f"{path}, sheet {index + 1}" if len(sheets) > 1 else str(path)
            yield from _rows_below(name, header, sheets[index], columns, ragged=True)

    return Table(all_rows(), sum(len(sheets[index]) for index in fitting))


def _workbook_text(value: object) -> str:
    """Excel spells a carriage return `_x000D_`, and some programs an emoji as two such codes."""
    if not (isinstance(value, str) and "_x" in value):
        return cell_text(value)
    from openpyxl.utils.escape import unescape

    return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _json_records(text: str) -> Iterator[tuple[str, object]]:
    """Yield each value of JSON lines or of one array, with its place. A line that is no JSON is `None`."""
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        values = whole if isinstance(whole, list) else [whole]
        yield from ((f"record {number}", value) for number, value in enumerate(values, start=1))
        return
    for number, line in enumerate(_LINE.finditer(text), start=1):
        if line[0].strip():
            value = None
            with suppress(ValueError, RecursionError):
                value = json.loads(line[0])
            yield f"line {number}", value


def _read_json(path: Path, text: str, columns: Columns) -> Table:
    keys: dict[str, None] = {}
    size = 0
    for _, record in _json_records(text):
        keys.update(dict.fromkeys(record if isinstance(record, dict) else ()))
        size += 1
    if size and not keys:
        raise ValueError(f'{path} is not JSON lines, in which each line is an object such as {{"text": "..."}}.')
    if not columns.fit(keys):
        raise columns.complaint(path, list(keys))

    def row(where: str, record: object) -> Row:
        place = f"{path}, {where}"
        if not isinstance(record, dict):
            return Row(place, {}, f"{place} is not a JSON object. Mend or remove it.")
        return record_row(place, record, columns)

    return Table((row(*found) for found in _json_records(text)), size)
