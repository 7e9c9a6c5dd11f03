"""CSV files for a spreadsheet: a concordance, and each document's density."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tropes.files.tables import guard_formula
from tropes.lexicon.hyphens import rejoin
from tropes.text.document import Document
from tropes.text.findings import Metaphor, Pun, once_a_unit
from tropes_apps.analysis.settings import PARTS_OF_SPEECH
from tropes_apps.figures.images import lemma_of, most_striking, span_of
from tropes_apps.mistakes import one_line
from tropes_apps.writers.context import sides
from tropes_apps.writers.density import Estimator, density

Cells = Mapping[str, object]
"""A row, by its columns' names."""


class Spreadsheet:
    """A CSV file that Excel opens as UTF-8, and in which no text is a formula.

    Args:
        semicolons: Write semicolons and decimal commas, as Excel expects in much of Europe.
    """

    columns: Sequence[str]
    foot = ""

    def __init__(self, *, semicolons: bool = False) -> None:
        self.semicolons = semicolons

    @property
    def head(self) -> str:
        return "\ufeff" + self._write([self.columns])

    def render(self, document: Document) -> str:
        """Return a document's rows."""
        return self.lines({"source": document.source, "id": document.id, **row} for row in self.rows(document))

    def lines(self, rows: Iterable[Cells]) -> str:
        return self._write([row.get(name) for name in self.columns] for row in rows)

    def rows(self, document: Document) -> Iterator[Cells]:
        raise NotImplementedError

    def _write(self, rows: Iterable[Sequence[Any]]) -> str:
        file = io.StringIO(newline="")
        # Quoted whatever the separator, since a spreadsheet may split at the other one and find a formula.
        writer = csv.writer(file, delimiter=";" if self.semicolons else ",", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([self._cell(value) for value in row] for row in rows)
        return file.getvalue()

    def _cell(self, value: Any) -> Any:
        if isinstance(value, float):
            return str(round(value, 3)).replace(".", ",") if self.semicolons else round(value, 3)
        return guard_formula(one_line(value)) if isinstance(value, str) else value


class Concordance(Spreadsheet):
    """A row for each metaphor and pun, in the order of the text. A unit has one row, from its first word to its last.

    Args:
        explain: Add the evidence.
        striking: Give only so many of a document's most striking metaphors, the most salient first.
        coded: Add a study's columns, which `coding` fills.
        semicolons: As for `Spreadsheet`.
    """

    def __init__(
        self, *, explain: bool = False, striking: int | None = None, coded: bool = False, semicolons: bool = False
    ) -> None:
        super().__init__(semicolons=semicolons)
        self.striking = striking
        self.columns = [
            *("source", "id", "start", "end", "type", "left", "word", "right", "pos", "score", "novelty"),
            *("kind", "meaning_1", "meaning_2", "lemma"),
        ]
        if coded:
            self.columns += ["domain", "note", "checked_by"]
        if explain:
            self.columns += ["distance", "literal_uses", "metaphorical_uses"]
            self.columns += [f"{sense}_{part}" for sense in ("contextual", "basic") for part in ("meaning", "example")]
        self.columns += ["salience", "signal", "unit", "source_domain", "target_domain", "paraphrase"]
        self.columns += ["support_1", "support_2"]

    def rows(self, document: Document) -> Iterator[Cells]:
        metaphors = once_a_unit(document.metaphors)
        findings: Sequence[Metaphor | Pun]
        if self.striking is None:
            findings = sorted([*metaphors, *document.puns], key=lambda one: _span(one)[0])
        else:
            findings = most_striking(metaphors, self.striking)
        for finding in findings:
            own = _pun_cells(finding) if isinstance(finding, Pun) else _metaphor_cells(finding)
            yield {**finding.to_json(), **context(document.text, *_span(finding)), **own, **self.coding(finding)}

    def coding(self, finding: Metaphor | Pun) -> Cells:
        return {}


class Densities(Spreadsheet):
    """A row for each document: its counts, its metaphors per 1,000 words by part of speech, and the estimate."""

    def __init__(self, *, find: Sequence[str], estimator: Estimator | None = None, semicolons: bool = False) -> None:
        super().__init__(semicolons=semicolons)
        self.estimator = estimator or Estimator()
        self.columns = ["source", "id", "words", *find, "per_1000_words", *PARTS_OF_SPEECH]
        self.columns += ["estimated_density", "estimated_density_error"]

    def rows(self, document: Document) -> Iterator[Cells]:
        counts = {"metaphors": len(once_a_unit(document.metaphors)), "puns": len(document.puns)}
        rates = dict.fromkeys(PARTS_OF_SPEECH, 0) | density(document) | self.estimator.cells(document)
        yield {"words": document.word_count, **counts, **rates, "per_1000_words": rates["all"]}


def context(text: str, start: int, end: int) -> dict[str, object]:
    """Return a span's offsets, its `word`, and the whole words to its `left` and `right`."""
    left, right = sides(text, start, end)
    return {"start": start, "end": end, "left": left, "word": rejoin(text[start:end]), "right": right}


def _span(finding: Metaphor | Pun) -> tuple[int, int]:
    return (finding.start, finding.end) if isinstance(finding, Pun) else span_of(finding)


def _pun_cells(pun: Pun) -> Cells:
    cells = {"type": "pun"}
    for number, sense in enumerate(pun.meaning.senses if pun.meaning else (), start=1):
        cells[f"meaning_{number}"] = f"{sense.lemma}: {sense.gloss}"
        cells[f"support_{number}"] = ", ".join(one.word for one in sense.support)
    return cells


def _metaphor_cells(metaphor: Metaphor) -> Cells:
    cells = {"type": "metaphor", "lemma": lemma_of(metaphor), "unit": metaphor.unit.kind if metaphor.unit else None}
    if explanation := metaphor.explanation:
        cells |= metaphor.contrast._asdict() if metaphor.contrast else {}
        cells["paraphrase"] = next((one.word for one in explanation.paraphrases), None)
        for name, sense in (("contextual", explanation.contextual_sense), ("basic", explanation.basic_sense)):
            cells |= {f"{name}_meaning": sense.gloss, f"{name}_example": sense.example} if sense else {}
    return cells
