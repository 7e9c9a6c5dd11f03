"""Reads a user's scheme of domains, which is names with example words, in the shapes that people save it in."""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from itertools import zip_longest
from pathlib import Path

import regex

from .headers import HEADER_WITHIN, Line
from .reading import MEGABYTE, read_text
from .tables import read_sheets

Scheme = dict[str, list[str]]
"""Names in capitals, each with its examples in lower case."""

MAX_DOMAINS, MAX_EXAMPLES = 200, 20_000

_LONGEST, _PHRASE_WORDS = 80, 5
_ADVICE = "Write a line for each domain, such as: WAR, attack, battle, army"
_LETTER = regex.compile(r"\p{L}")
_BULLET = regex.compile(r"^\s*(?:[-–•*]|\d+[.)])\s+")
_ASSIGNMENT = regex.compile(r"[:=→]|\s[-–—]\s")
_BETWEEN_WORDS = regex.compile(r"[,;/|\t\r\n]")
_WRAPPING = regex.compile(r"[\p{C}*\"“”\[\]{}]|^[\s'‘]+|(?:\betc\b)?[\s'’.…]{0,9}$")
_REMARK = regex.compile(r"\([^()]*\)")
_TITLE = regex.compile(r"(?i)\d|\b(?:domains|scheme|codebook|table|sheet|draft|exported|author|date|title)\b")
_SURE_NAME = regex.compile(r"(?i)domain|categor|name")
_ROLES = {
    "other": r"descriptions?|definitions?|notes?|comments?|sentences?|targets?|id|no|nr|number|count|frequency|pos",
    "words": r"(?:examples?|(?:key|seed)?words?|lemma(?:ta|s)?|terms?|seeds?|items?|lexemes?|lexis|lexical|members)",
    "name": r"domains?|categor(?:y|ies)|names?|concepts?|labels?|codes?|themes?|frame|group|class|source|metaphors?",
}


def as_scheme(domains: Mapping[str, str | Iterable[str]], *, source: str = "The scheme of domains") -> Scheme:
    """Tidy names and their examples, which may be one string with commas, or raise `ValueError`."""
    found: dict[str, dict[str, None]] = {}
    for name, given in domains.items():
        cells = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
        if not all(isinstance(one, str) for one in (name, *cells)) or not 0 < len(_tidy(name)) <= _LONGEST:
            raise ValueError(f"{source} must give short names their words, which {str(name)[:40]!r} does not.")
        parts = (part for cell in cells for part in _BETWEEN_WORDS.split(_REMARK.sub("", str(cell))))
        words = [_tidy(part).lower() for part in parts if _LETTER.search(part)]
        if long := [word for word in words if len(word) > _LONGEST or len(word.split()) > _PHRASE_WORDS]:
            raise ValueError(
                f"{source} has {long[0][:40]!r} as an example of {_tidy(name)}, which is no word or short phrase. "
                "Part the examples by commas, and head a column of remarks 'notes'."
            )
        key = regex.sub(" ?, ?", "/", _tidy(name).upper())  # A comma parts the names of `--domain`.
        found.setdefault(key, {}).update(dict.fromkeys(filter(None, words)))
    if bare := [name for name, words in found.items() if not words]:
        raise ValueError(f"{source} has no example words for {bare[0]!r}. {_ADVICE}")
    if not found:
        raise ValueError(f"{source} has no domains. {_ADVICE}")
    if len(found) > MAX_DOMAINS or sum(map(len, found.values())) > MAX_EXAMPLES:
        raise ValueError(f"{source} is past the limit of {MAX_DOMAINS} domains or {MAX_EXAMPLES:,} examples in all.")
    return {name: list(words) for name, words in found.items()}


def read_schemes(path: Path) -> list[Scheme]:
    """Return a file's scheme, or two where its layout does not show whether its rows or its columns are the domains.

    Raises:
        ValueError: It holds no scheme, or is past the limits.
    """
    if not path.exists() or path.is_dir():
        raise FileNotFoundError(f"There is no file of domains {path}.")
    if path.suffix.lower() == ".xlsx":
        return _read_workbook(path)
    text = read_text(path, limit=MEGABYTE)
    if path.suffix.lower() != ".json":
        return _readings(str(path), _split(path, text))
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        whole = None
    if not isinstance(whole, dict):
        raise ValueError(f'{path} is no JSON object such as {{"WAR": ["attack", "battle"]}}.')
    return [as_scheme(whole, source=str(path))]


def _tidy(text: str) -> str:
    return " ".join(_WRAPPING.sub("", " ".join(text.replace("_", " ").split())).replace("’", "'").split())


def _read_workbook(path: Path) -> list[Scheme]:
    """The scheme may stand beside sheets of notes."""
    sheets, found, errors = list(filter(None, read_sheets(path))) or [[]], [], []
    for lines in [lines for lines in sheets if _find_header(lines)] or sheets:
        try:
            found.append(_readings(str(path), lines))
        except ValueError as error:
            errors.append(error)
    if len(found) > 1:
        raise ValueError(f"{path} has {len(found)} sheets that could be the domains. Save the right one by itself.")
    if not found:
        raise errors[0]
    return found[0]


def _split(path: Path, text: str) -> list[Line]:
    """A name is followed by the separator, so that is the mark which comes first in most lines."""
    unquoted = regex.sub(r'"[^"]*"', "", text)
    firsts = Counter(found[0] for line in unquoted.splitlines() if (found := regex.search(r"[,;\t|]", line)))
    if not firsts:  # Then `WAR battle army` has only the capitals of its name.
        text = regex.sub(r"(?m)^(\p{Lu}{2,}(?: \p{Lu}+)*+) (?=\p{Ll})", "\\1\t", text)
    mark = max("\t;,|", key=firsts.__getitem__)
    lines: list[Line] = []
    try:
        lines += enumerate(csv.reader(StringIO(text, newline=""), delimiter=mark, skipinitialspace=True), start=1)
    except csv.Error as error:
        raise ValueError(f"{path} cannot be read as a table ({error}). {_ADVICE}") from error
    if text.count('"') % 2:
        raise ValueError(f'{path} has a stray quote ("). Mend it, or save the table from a spreadsheet.')
    return lines


def _readings(source: str, lines: Sequence[Line]) -> list[Scheme]:
    assignments = sum(bool(_ASSIGNMENT.search("".join(cells[:1]))) for _, cells in lines)
    lines = [(number, _cells(cells)) for number, cells in lines if not regex.match(r"#.|sep=", "".join(cells[:1]))]
    lines = [(number, cells) for number, cells in lines if _LETTER.search("".join(cells))]
    if header := _find_header(lines):
        rows = [cells for number, cells in lines if number > header[0] and cells != header[1]]
        return [_from_rows(source, _by_roles(header[1], rows))]
    if blocks := _blocks(lines):
        return [_from_rows(source, blocks)]
    rows = _without_empty_columns([cells for _, cells in _without_title(lines)])
    if len(rows) > 2 and _is_foreign_header(rows):
        rows = rows[1:]
    readings, errors = [], []
    for layout in [rows] if assignments >= len(rows) else _layouts(rows):
        try:
            readings.append(_from_rows(source, layout))
        except ValueError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    return readings


def _cells(cells: Sequence[str]) -> list[str]:
    """Part `WAR: attack` as two cells are parted. A colon makes a name of what stands alone before it."""
    first, *others = [_BULLET.sub("", cell).strip() for cell in cells] or [""]
    name, *words = _ASSIGNMENT.split(first, maxsplit=1)
    name = name.upper() if first.endswith(":") and not any(others) else name
    return [name.strip(), *(word.strip() for word in words if word), *others]


def _filled(cells: Iterable[str]) -> list[str]:
    return list(filter(None, cells))


def _role(cell: str) -> str | None:
    words = regex.findall(r"\p{L}+", cell.lower())
    matching = (role for role, names in _ROLES.items() if any(regex.fullmatch(names, word) for word in words))
    return next(matching, None) if len(words) <= _PHRASE_WORDS and "," not in cell else None


def _find_header(lines: Sequence[Line]) -> Line | None:
    """Find the row that names the columns. `LANGUAGE, word, name` is a domain, by its capitals or its place."""
    for place, (_, cells) in enumerate(lines[:HEADER_WITHIN]):
        first, *others = [cell for cell in cells if _LETTER.search(cell)] or [""]
        if not others or (first.isupper() and not others[0].isupper() and not _role(first)):
            continue
        roles = [_role(cell) for cell in (first, *others)]
        has_words = "words" in roles and ("name" in roles or all(roles[1:])) and set(roles) != {"words"}
        is_numbered = all(regex.search(r"\d", cell) for cell in others)
        has_names = "name" in roles and (all(roles) or is_numbered) and first[:4] != others[0][:4]
        if len(_without_title(lines[: place + 1], above_header=True)) == 1:
            if has_words or has_names:
                return lines[place]
        elif {"name", "words"} <= set(roles) and all(roles):
            return lines[place]
    return None


def _by_roles(header: Sequence[str], rows: Sequence[list[str]]) -> list[list[str]]:
    """Put each row's name first. Examples may run on past the header, and other columns are left out."""
    roles = list(map(_role, header))
    candidates = [place for place, cell in enumerate(header) if cell and roles[place] != "words"]
    name = max(candidates, key=lambda one: (roles[one] == "name", bool(_SURE_NAME.search(header[one])), not roles[one]))
    if "words" in roles:
        named = [place for place in candidates if _LETTER.search(header[place])]
        skipped = {name, *named, *range(roles.index("words"))}
    else:
        skipped = {name, *(place for place in candidates if roles[place] == "other")}
    return [
        ["".join(row[name : name + 1]), *(cell for place, cell in enumerate(row) if place not in skipped)]
        for row in rows
    ]


def _without_title(lines: Sequence[Line], *, above_header: bool = False) -> Sequence[Line]:
    """A title is a lone cell at the top, or has the words of one and is set off from the table."""
    for place, (_, cells) in enumerate(lines[:-1]):
        is_apart = above_header or any(
            below[0] > above[0] + 1 for above, below in zip(lines[place:3], lines[place + 1 :], strict=False)
        )
        if len(_filled(cells)) > 1 and not (_TITLE.search(" ".join(cells)) and is_apart):
            return lines[place:]
    return lines[-1:] if any(len(_filled(cells)) > 1 for _, cells in lines) else lines


def _blocks(lines: Sequence[Line]) -> list[list[str]]:
    """Read names that stand alone above their words, in capitals or after an empty row."""
    lone = [place for place, (_, cells) in enumerate(lines) if len(_filled(cells)) == 1]
    capitals = [place for place in lone if "".join(lines[place][1]).isupper()]
    after_gap = [place for place in lone if not place or lines[place][0] > lines[place - 1][0] + 1]
    for starts in (capitals, after_gap):
        ends = [*starts[1:], len(lines)]
        blocks = [
            [cell for _, cells in lines[start:end] for cell in _filled(cells)]
            for start, end in zip(starts, ends, strict=False)
        ]
        while blocks and len(blocks[0]) == 1:  # A title.
            del blocks[0]
        if len(blocks) > 1 or (blocks and starts is capitals and len(lone) == len(lines)):
            return blocks
    return []


def _without_empty_columns(rows: Sequence[list[str]]) -> list[list[str]]:
    """Leave out the columns that hold only numbers, or nothing."""
    kept = {place for row in rows for place, cell in enumerate(row) if _LETTER.search(cell)}
    return [[cell for place, cell in enumerate(row) if place in kept] or [""] for row in rows]


def _is_foreign_header(rows: Sequence[list[str]]) -> bool:
    """Whether the first row has two headings in a table whose names are all in capitals."""
    first = _filled(rows[0])
    is_heading = len(first) == 2 and all(cell[0].isupper() and not cell.isupper() for cell in first)
    return is_heading and all(row[0].isupper() and "".join(row[1:]).islower() for row in rows[1:])


def _layouts(rows: Sequence[list[str]]) -> list[Sequence[list[str]]]:
    """Return the ways in which a table with no header may be meant, each as rows that begin with a name."""
    if len(rows) < 2 or any(_BETWEEN_WORDS.search(cell) for row in rows for cell in row[1:]):
        return [rows]
    if (width := max(map(len, rows))) > MAX_DOMAINS or width < 2:
        return [rows]
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]
    layouts: list[Sequence[list[str]]] = [rows, columns]
    if width == 2:
        layouts.append([[*row, ""][1::-1] for row in rows])
    # Names stand out by their capitals, or come again on each row.
    for is_name in (str.isupper, lambda cell: cell[0].isupper()):
        fitting = [
            layout
            for layout in layouts
            if all(map(is_name, _filled(row[0] for row in layout)))
            and sum(map(is_name, words := _filled(cell for row in layout for cell in row[1:]))) < len(words) / 2
        ]
        if len(fitting) == 1:
            return fitting
    distinct = [len({cell.lower() for cell in _filled(column)}) for column in columns]
    if width == 2 and distinct[0] != distinct[1] and all(map(all, columns[1:])) and all(columns[0]):
        return [layouts[0] if distinct[0] < distinct[1] else layouts[2]]
    return layouts[:2]


def _from_rows(source: str, rows: Sequence[list[str]]) -> Scheme:
    """A row with no name goes on with the one above, as under a merged cell."""
    domains: dict[str, list[str]] = {}
    name = ""
    for first, *cells in rows:
        if not (name := first or name):
            raise ValueError(f"{source} has words before the first name of a domain. {_ADVICE}")
        domains.setdefault(name, []).extend(_filled(cells))
    lists = [cells[0] for cells in domains.values() if len(cells) == 1 and not _BETWEEN_WORDS.search(cells[0])]
    if len(lists) == len(domains):  # With no commas anywhere, spaces part the words.
        domains = {name: cells[0].split() for name, cells in domains.items()}
    return as_scheme(domains, source=source)
