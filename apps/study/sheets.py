"""The sheets that coders fill in: a blind sample, and the words to settle."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tropes_apps.study.reading import Reading
from tropes_apps.study.records import EVERYTHING, CodedWord, Decision, Filters
from tropes_apps.study.store import Study
from tropes_apps.writers.coding_sheet import sentence_cells, write_sheet
from tropes_apps.writers.spreadsheets import Cells, context

DISAGREEMENT = "disagreement"
"""The column by which a sheet is known to hold final decisions."""

_FRONT = ("sentence", "left", "word", "right")
_BACK = ("label", "kind", "domain", "note", "sentence_words", "source", "id", "start", "end", "position")
_HOW_TO_FILL = (
    "Under label, put 1 for a metaphor and 0 for a literal word. An empty cell is a word that you did not judge.",
    "For a metaphor you may add its kind (indirect, direct or personification) and its source domain, such as JOURNEY.",
    "You may add a note to any word, and sort, filter or delete rows. Leave the other columns as they are.",
)
SAMPLE_GUIDE = (
    "Each row is a word. It is a metaphor if it has a more basic meaning, such as a more concrete or bodily one,"
    " that contrasts with its meaning here and by which this can be understood.",
    *_HOW_TO_FILL,
)
SETTLING_GUIDE = ("Each row is a word on which the coders differ. What you put overrules them.", *_HOW_TO_FILL)


class Sampled(NamedTuple):
    sentences: int
    words: int
    documents: int


def write_sample(study: Study, path: Path, *, sentences: int = 100, seed: int = 0, semicolons: bool = False) -> Sampled:
    """Write a simple random sample of sentences as CSV or XLSX, a word a row, with nothing that a model said.

    The sentences are in random order, so a sheet that is coded only in part is a random sample too. A larger
    sample with the same seed begins with the smaller one.
    """
    _check_name(path)
    if not (drawn := heapq.nsmallest(sentences, _lots(study, seed))):
        raise ValueError(f"{study.path} has no sentence to sample. Add documents to it.")
    by_document = defaultdict(list)
    for number, (_, document, sentence) in enumerate(drawn, start=1):
        by_document[document].append((number, sentence))
    rows: dict[int, list[Cells]] = {}
    for document, chosen in by_document.items():
        reading = study.read(document)
        for number, sentence in chosen:
            words = reading.coded(reading.words.sentence == sentence)
            rows[number] = [row | {"sentence": number} for row, _ in _rows(reading, words)]
    in_order = (row for number in sorted(rows) for row in rows[number])
    write_sheet(path, (*_FRONT, *_BACK), in_order, guide=SAMPLE_GUIDE, semicolons=semicolons)
    return Sampled(len(drawn), sum(map(len, rows.values())), len(by_document))


def write_disagreements(study: Study, path: Path, filters: Filters = EVERYTHING, *, semicolons: bool = False) -> int:
    """Write the words that are still to be settled, with what each coder said. Return how many they are."""
    _check_name(path)
    verdicts = dict(study.ledger.verdicts("metaphor"))
    texts = {text for text, own in verdicts.items() if any(one.needs_settling for one in own.values())}
    documents = {entry.text_id: entry.id for entry in study.documents() if entry.text_id in texts}
    rows = []
    for reading in study.readings(replace(filters, documents=frozenset(documents.values()))):
        words = reading.words
        indices = sorted(at for at, verdict in words.verdicts.items() if verdict.needs_settling and words.eligible[at])
        for row, word in _rows(reading, reading.coded(np.array(indices, int))):
            said = " | ".join(map(_describe, sorted(word.verdict.decisions, key=lambda one: one.coder)))
            rows.append(row | {"sentence": word.sentence + 1, DISAGREEMENT: said})
    write_sheet(path, (*_FRONT, DISAGREEMENT, *_BACK), rows, guide=SETTLING_GUIDE, semicolons=semicolons)
    return len(rows)


def _check_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise ValueError(f"A sheet's name ends in .xlsx or .csv, and {path} does not.")


def _lots(study: Study, seed: int) -> Iterator[tuple[bytes, int, int]]:
    """Give each sentence a lot that depends on the seed and its text alone, and not on the order of documents."""
    query = "SELECT min(documents.id), digest FROM documents JOIN texts ON documents.text = texts.id GROUP BY digest"
    digests = dict(study.database.run(query))
    for words in study.words(Filters(documents=frozenset(digests))):
        for key in np.unique(words.document << 32 | words.sentence).tolist():
            document, sentence = divmod(key, 1 << 32)
            yield hashlib.sha256(f"{seed} {digests[document]} {sentence}".encode()).digest(), document, sentence


def _rows(reading: Reading, words: Iterable[CodedWord]) -> Iterator[tuple[dict[str, object], CodedWord]]:
    place = {"source": reading.entry.source, "id": reading.entry.source_id}
    cells: dict[int, Cells] = {}
    for word in words:
        if word.start not in cells:
            cells = sentence_cells(reading.text, reading.units(word.sentence))
        yield {**place, **cells[word.start], **context(reading.text, word.start, word.end)}, word


def _describe(decision: Decision) -> str:
    label = {True: "metaphor", False: "literal", None: None}[decision.label]
    parts: Sequence[str | None] = (label, decision.kind, decision.domain, decision.note and f'"{decision.note}"')
    return f"{decision.coder}{' (final)' * decision.is_final}: {', '.join(filter(None, parts))}"
