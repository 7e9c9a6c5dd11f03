"""Turns a study's documents back into what the writers show, with the coders' labels in place of the model's."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import cast

from tropes.text.findings import (
    Contrast,
    Explanation,
    Json,
    Metaphor,
    Paraphrase,
    Pun,
    PunMeaning,
    PunSense,
    Support,
    Unit,
    WordSense,
)
from tropes.text.words import Word
from tropes_apps.analysis.request import stream_encoding
from tropes_apps.analysis.settings import Settings
from tropes_apps.figures.estimate import estimate_words
from tropes_apps.study.reading import Reading
from tropes_apps.study.records import CodedPun, CodedWord, Evidence, Filters, Sense, Verdict
from tropes_apps.study.store import Study
from tropes_apps.writers.density import StudiedDocument
from tropes_apps.writers.formats import Layout
from tropes_apps.writers.outputs import StreamOutput
from tropes_apps.writers.spreadsheets import Cells, Concordance
from tropes_apps.writers.whole_file import write_whole

_SHARED = (
    *("word", "start", "end", "score", "pos", "novelty", "lemma"),
    *("salience", "kind", "signal", "source_domain", "target_domain"),
)


@dataclass(slots=True, kw_only=True)
class _CodedMetaphor(Metaphor):
    """The word that counts for a unit also has the `unit_verdict`, with the decisions on all of its words."""

    verdict: Verdict
    unit_verdict: Verdict | None = None

    def to_json(self) -> Json:
        return Metaphor.to_json(self) | _coding(self.verdict)


@dataclass(slots=True, kw_only=True)
class _CodedPun(Pun):
    verdict: Verdict

    def to_json(self) -> Json:
        return Pun.to_json(self) | _coding(self.verdict)


class _CodedConcordance(Concordance):
    def coding(self, finding: Metaphor | Pun) -> Cells:
        verdict = cast("_CodedMetaphor | _CodedPun", finding).verdict
        if isinstance(finding, _CodedMetaphor):
            verdict = finding.unit_verdict or verdict
        return {"domain": verdict.domain, "note": verdict.note or None, "checked_by": "; ".join(verdict.checked_by)}


def write_documents(study: Study, output: Path | None, filters: Filters, *, layout: Layout, settings: Settings) -> None:
    """Write the terminal's view, JSON lines or a CSV file, a document at a time.

    Of the `settings`, `find`, `explain` and `all_words` say what is shown. With no `output` it is printed.
    """
    renderer = layout.renderer(settings)
    if isinstance(renderer, Concordance):
        renderer = _CodedConcordance(
            explain=settings.explain, striking=settings.striking, coded=True, semicolons=layout.semicolons
        )
    error = study.provenance.density_error
    body = (renderer.render(as_document(reading, settings, error)) for reading in study.readings(filters))
    pieces = chain([renderer.head], body, [renderer.foot])
    if output:
        with write_whole(output) as file:
            file.writelines(piece.encode("utf-8", "backslashreplace") for piece in pieces)
    else:
        stream = StreamOutput(encoding=stream_encoding(layout))
        for piece in pieces:
            stream.write(piece)


def as_document(reading: Reading, settings: Settings, density_error: float | None = None) -> StudiedDocument:
    """Give a document the findings that `settings` ask for. A mark that only a coder made may have no score."""
    entry, text = reading.entry, reading.text
    document = StudiedDocument(text, entry.source_id, entry.source, entry.is_extracted, entry.metadata)
    document.word_count = entry.word_count
    if "metaphors" in settings.find:
        evidence = reading.explanations if settings.explain else {}
        marks = {word.start: _metaphor(word, evidence.get(word.start)) for word in reading.coded(reading.words.marked)}
        for word in reading.counted() if reading.words.verdicts else ():
            marks[word.start].unit_verdict = word.verdict
        document.metaphors = list(marks.values())
        document.estimate = estimate_words([reading.words], density_error)
    if "puns" in settings.find:
        document.puns = [_pun(text, pun) for pun in reading.puns if pun.marked]
        document.possible_puns = [_pun(text, pun) for pun in reading.puns if pun.possible]
    if settings.all_words:
        document.scored_words = [_metaphor(word, None) for word in reading.coded()]
        sentences = map(reading.units, range(len(reading.sentences)))
        document.sentences = [[Word(text[start:end], start, end) for start, end in units] for units in sentences]
    return document


def _coding(verdict: Verdict) -> Json:
    return {"note": verdict.note or None, "checked_by": verdict.checked_by} if verdict.decisions else {}


def _metaphor(word: CodedWord, evidence: Evidence | None) -> _CodedMetaphor:
    fields = {name: getattr(word, name) for name in _SHARED}
    metaphor = _CodedMetaphor(**fields, unit=Unit(*word.unit) if word.unit else None, verdict=word.verdict)
    if evidence:
        metaphor.contrast = Contrast(evidence["distance"], evidence["literal_uses"], evidence["metaphorical_uses"])
        basic, contextual = _sense(evidence["basic_sense"]), _sense(evidence["contextual_sense"])
        paraphrases = [Paraphrase(**one) for one in evidence.get("paraphrases", ())]
        metaphor.explanation = Explanation(basic, contextual, evidence["reason"], paraphrases)
    return metaphor


def _sense(one: Sense | None) -> WordSense | None:
    return WordSense(one["lemma"], one["sense_key"], one["gloss"], one["example"], one["tagged_uses"]) if one else None


def _pun_sense(one: Sense) -> PunSense:
    support = [Support(**word) for word in one.get("support", ())]
    return PunSense(one["lemma"], one["sense_key"], one["gloss"], one["score"], support)


def _pun(text: str, pun: CodedPun) -> Pun:
    meaning = None if pun.possible else PunMeaning(reason="A coder marked it, and no model gave its senses.")
    if stored := pun.meaning:
        meaning = PunMeaning(stored["kind"], list(map(_pun_sense, stored["senses"])), reason=stored["reason"])
    word = text[pun.start : pun.end]
    return _CodedPun(word=word, start=pun.start, end=pun.end, score=pun.score, meaning=meaning, verdict=pun.verdict)  # type: ignore[arg-type]
