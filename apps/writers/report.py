"""The HTML report: one offline file. It is the workbench's page, with each document as a block of JSON inside."""

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import numpy as np

from tropes_apps.analysis.settings import PARTS_OF_SPEECH, Settings
from tropes_apps.figures.estimate import Sums, terms, terms_of
from tropes_apps.figures.images import Extended, extended_metaphors, span_of
from tropes_apps.study.reading import Reading
from tropes_apps.study.records import EVERYTHING, KINDS, STRIKING, Filters
from tropes_apps.study.store import Study
from tropes_apps.web import page_data
from tropes_apps.web.page import build_page
from tropes_apps.web.page_data import Data, PageWord, known
from tropes_apps.writers.marks import marks_of
from tropes_apps.writers.whole_file import write_whole

if TYPE_CHECKING:
    from tropes.text.document import Document

_PLACES = {"score": 10_000, "novelty": 1000, "salience": 1000}
"""Numbers are rounded down to so many parts. They then pass the same steps of the page's sliders as before."""


class Report:
    """Renders annotated documents. User text reaches the page only as JSON, and is shown only as text nodes.

    A document is called by its file's name. Of the `paths` that a run reads, namesakes also get the folders that
    tell them apart, and never one above those.
    """

    def __init__(self, settings: Settings, *, paths: Iterable[Path] = (), density_error: float | None = None) -> None:
        self._settings, self._namesakes = settings, _tell_apart(paths)
        models = {"metaphors": [settings.model], "puns": [settings.pun_model, settings.gloss_model]}
        names = [re.split(r"[/\\]", name.rstrip("/\\"))[-1] for trope in settings.find for name in models[trope]]
        self.head, self.foot = _frame(settings, names, densityError=density_error)

    def render(self, document: "Document") -> str:
        """Return a document's block of data."""
        from tropes.text.words import is_word

        starts = [word.start for sentence in document.sentences for word in sentence if is_word(word.text)]
        file = PurePath(document.source).name
        row = None if file in (document.id, f"<{document.id}>") else document.id
        name = known(file=self._namesakes.get(document.source, file), row=row)
        scores = np.array([word.score for word in document.scored_words], float)
        passes = np.array(list(map(self._settings.sheet_filters.keeps, document.scored_words)), bool)
        runs = extended_metaphors(mark.metaphor for mark in marks_of(document.metaphors))
        found = [_shortened(word) for word in _findings(document)]
        return _document(name, document.text, page_data.stretches(starts), found, runs, terms(scores, passes))


def write_study_report(study: Study, path: Path, filters: Filters = EVERYTHING) -> None:
    """Write a study's report, with its marks as the coders left them and the other words that they checked."""
    provenance = study.provenance
    models = [model.name for model in provenance.within(filters).models.values()]
    threshold = provenance.threshold if filters.threshold is None else filters.threshold
    more = {"title": study.path.stem, "threshold": threshold, "densityError": provenance.density_error}
    head, foot = _frame(settings_of(study, filters), models, **more)
    with write_whole(path, encoding="utf-8") as file:
        file.write(head)
        for reading in study.readings(filters):
            words, name = reading.words, {"file": reading.entry.name}
            found = [_shortened(word, threshold) for word in _coded_findings(reading)]
            runs = extended_metaphors(reading.coded(words.counted))
            file.write(_document(name, reading.text, page_data.stretches(words.start), found, runs, terms_of(words)))
        file.write(foot)


def settings_of(study: Study, filters: Filters) -> Settings:
    """Return the settings of a run that would find what the filters show of a study."""
    criteria = filters.criteria()
    criteria["find"] = study.provenance.within(filters).find
    return Settings(**criteria)


def _findings(document: "Document") -> Iterator[PageWord]:
    from tropes.text.function_words import is_content_word

    metaphors = {one.start: one for one in document.metaphors}
    sure = {one.start: one for one in document.puns}
    puns = {one.start: one for one in document.possible_puns} | sure
    judged = {one.start: one for one in document.scored_words if one.start in puns} | metaphors
    for start, one in sorted((puns | metaphors).items()):
        data = known(start=start, end=one.end, lemma=one.word.lower(), content=is_content_word(one.word))
        if word := judged.get(start):
            data |= page_data.word_data(word, document.text)
        if metaphor := metaphors.get(start):
            evidence = page_data.evidence_data(metaphor.to_json().get("explanation"))
            data |= known(score=metaphor.score, explanation=evidence)
        if pun := puns.get(start):
            data["pun"] = page_data.pun_data(pun.score, pun.to_json(), possible=start not in sure)
        yield PageWord(data, metaphor.unit if metaphor else None, (bool(data["content"]),))


def _coded_findings(reading: Reading) -> Iterator[PageWord]:
    words, puns = reading.words, {pun.start for pun in reading.puns if pun.marked or pun.possible}
    judged = words.marked | (words.checked & words.eligible)
    shown = np.flatnonzero(judged | np.isin(words.start, list(puns)))
    for at, word in zip(shown, page_data.coded_words(reading, shown), strict=True):
        # A word may be here for only one of its tropes, and the page must not mark the other.
        unwanted = [*["score", "label"] * (not words.eligible[at]), *["pun"] * (word.data["start"] not in puns)]
        for name in ("modelKind", "modelDomain", *unwanted):
            word.data.pop(name, None)
        yield word if judged[at] else word._replace(unit=None)


def _shortened(word: PageWord, threshold: float = 0) -> PageWord:
    """Drop the digits that no one sees, unless a score needs them to reach the threshold."""
    for name, parts in _PLACES.items():
        if isinstance(value := word.data.get(name), float):
            short = math.floor(value * parts + 1e-9) / parts
            word.data[name] = value if name == "score" and short < threshold <= value else short
    return word


def _frame(settings: Settings, models: list[str], **more: object) -> tuple[str, str]:
    page = build_page()
    run = known(find=settings.find, filters=settings.describe_filters(), models=models, **more)
    names = {"partsOfSpeech": PARTS_OF_SPEECH, "kinds": KINDS, "striking": STRIKING}
    return page.top + _block("run", run | names), page.bottom


def _tell_apart(paths: Iterable[Path]) -> dict[str, str]:
    by_name = defaultdict(list)
    for path in paths:
        by_name[path.name].append(path)
    names = {}
    for namesakes in (own for own in by_name.values() if len(own) > 1):
        parts = [path.resolve().parent.parts for path in namesakes]
        shared = len(os.path.commonprefix(parts))
        for path, folders in zip(namesakes, parts, strict=True):
            names[str(path)] = "/".join([*folders[max(shared, 1) :], path.name])
    return names


def _document(
    name: Data, text: str, columns: list[tuple[int, int]], words: list[PageWord], runs: list[Extended], parts: Sums
) -> str:
    sizes = {"length": len(text), "words": sum(size for _, size in columns), "stretches": columns}
    extended = [
        [run.domain, *page_data.passage_around(text, run.start, run.end), [span_of(mark)[0] for mark in run.marks]]
        for run in runs
    ]
    found = known(found=page_data.as_marks(words), extended=extended or None, sums=parts.sum(axis=1).round(4).tolist())
    return _block("document", name | sizes | {"text": text} | found)


def _block(kind: str, data: Data) -> str:
    # With no "<" in it, nothing in the data can end its element.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" class="{kind}">{text}</script>\n'
