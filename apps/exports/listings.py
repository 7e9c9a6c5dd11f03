"""The long sheets of a workbook: each metaphor, pun and decision in its context, and the coders' agreement."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tropes_apps.figures.images import lemma_of
from tropes_apps.figures.study_figures import Figures
from tropes_apps.figures.tables import Cell, Column, columns_of
from tropes_apps.study.agreement import agreement
from tropes_apps.study.reading import Reading
from tropes_apps.study.records import Verdict
from tropes_apps.writers.context import sides

_PLACE = ("document", "start", "end", "left", "word", "right")

Rows = Iterator[Sequence[Cell]]


class Listing(NamedTuple):
    """A table whose rows are read from the study as they are written."""

    name: str
    note: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[Cell]]


def of_study(figures: Figures) -> Iterator[Listing]:
    """Yield those that apply."""
    study, filters = figures.study, figures.filters

    def each_document(rows: Callable[[Reading], Rows]) -> Rows:
        return (row for reading in study.readings(filters) for row in rows(reading))

    if figures.checking.checked:
        keys: Sequence[str] = ("between", "on", "words", "observed", "method", "kappa", "low", "high")
        columns = columns_of(keys, fine=("low", "high"))
        yield Listing(
            "Agreement", "Kappa is agreement beyond chance: 0 is none, and 1 complete.", columns, _kappas(figures)
        )
    if figures.checking.words:
        keys = (*_PLACE, "lemma", "pos", "score", "novelty", "kind", "domain", "labelled_by", "note")
        keys = (*keys, "salience", "signal", "unit", "target_domain", "paraphrase")
        note = "Each mark in its context, a unit once. Its kind and source domain are the coders', or else the model's."
        yield Listing("Metaphors", note, columns_of(keys, {"unit": "Unit"}), each_document(_metaphors))
    if "puns" in study.provenance.within(filters).find or any(pun.marked for pun in study.puns(filters)):
        keys = (*_PLACE, "score", "kind", "meaning_1", "meaning_2", "labelled_by", "note", "support_1", "support_2")
        yield Listing("Puns", "Each pun in its context.", columns_of(keys), each_document(_puns))
        if any(pun.possible for pun in study.puns(filters)):
            rows = each_document(lambda reading: _puns(reading, possible=True))
            yield Listing("Possible puns", "Words that came close. They are not counted.", columns_of(keys), rows)
    if study.coders():
        keys = (*_PLACE, "figure", "coder", "label", "kind", "domain", "note", "final", "blind")
        note = "What each coder says of each word, whatever the filters: a label of 1 marks it, and 0 does not."
        yield Listing("Decisions", note, columns_of(keys), each_document(_decisions))


def _kappas(figures: Figures) -> Rows:
    found = agreement(figures.study, figures.filters)
    pairs = [(" and ".join(pair), "labels", one) for pair, one in found.pairs.items() if len(found.coders) > 2]
    coders = [
        ("coders", "labels", found.between),
        ("coders", "kinds", found.kinds),
        ("coders", "domains", found.domains),
    ]
    model = [(f"{name} and the model", "labels", one) for name, one in found.with_model.items()]
    for between, subject, one in (*coders, *pairs, *model):
        if one:
            yield between, subject, one.words, one.observed, one.method, one.kappa, *(one.interval or (None, None))


def _metaphors(reading: Reading) -> Rows:
    for word in reading.counted():
        labels = (lemma_of(word), word.pos, word.score, word.novelty, word.kind, word.domain, *_source(word.verdict))
        unit, paraphrase = word.unit.kind if word.unit else None, reading.paraphrase(word.start)
        yield *_place(reading, *word.span), *labels, word.salience, word.signal, unit, word.target_domain, paraphrase


def _puns(reading: Reading, *, possible: bool = False) -> Rows:
    for pun in (pun for pun in reading.puns if (pun.possible if possible else pun.marked)):
        kind, senses = (pun.meaning["kind"], pun.meaning["senses"]) if pun.meaning else (None, [])
        meanings = [*(f"{sense['lemma']}: {sense['gloss']}" for sense in senses), None, None][:2]
        support = [", ".join(word["word"] for word in sense.get("support", ())) or None for sense in senses[:2]]
        yield *_place(reading, pun.start, pun.end), pun.score, kind, *meanings, *_source(pun.verdict), *support


def _decisions(reading: Reading) -> Rows:
    verdicts = [*reading.words.verdicts.values(), *(pun.verdict for pun in reading.puns)]
    for one in sorted((one for verdict in verdicts for one in verdict.decisions), key=lambda one: (one.start, one.id)):
        said = (one.figure, one.coder, None if one.label is None else int(one.label), one.kind, one.domain, one.note)
        yield (
            *_place(reading, one.start, one.end),
            *said,
            *("yes" if flag else "no" for flag in (one.is_final, one.is_blind)),
        )


def _source(verdict: Verdict) -> tuple[str, str | None]:
    coders = ", ".join(sorted({one.coder for one in verdict.decisions if one.label}))
    return coders if verdict.label else "model (disputed)" if verdict.is_disputed else "model", verdict.note or None


def _place(reading: Reading, start: int, end: int) -> Sequence[Cell]:
    """Return the cells of `_PLACE`, with whole words for the context."""
    left, right = sides(reading.text, start, end)
    return reading.entry.name, start, end, left or None, reading.text[start:end], right or None
