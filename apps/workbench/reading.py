"""Answers what the page asks in order to show a study. `assets/report/source.js` answers the same in a report."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tropes_apps.analysis.settings import PARTS_OF_SPEECH
from tropes_apps.figures.estimate import estimate_words
from tropes_apps.study.reading import Reading
from tropes_apps.study.records import KINDS, STRIKING, Filters
from tropes_apps.study.schema import TAGS
from tropes_apps.study.store import Study
from tropes_apps.web import page_data
from tropes_apps.web.page_data import Data
from tropes_apps.workbench.messages import Page, Rows, Span, View
from tropes_apps.workbench.selection import select, version, words_under

_USUAL_GROUPS = 20

NO_STUDY: Data = {
    **{"title": "", "threshold": 0.5, "punThreshold": 0.5, "lowestScore": 0, "isCoded": True, "canEdit": True},
    **dict.fromkeys(("find", "models", "documents", "columns", "coders", "domains"), ()),
    **{"partsOfSpeech": PARTS_OF_SPEECH, "kinds": KINDS, "striking": STRIKING, "hasSalience": False},
}
"""What the page is told before there is a study, and beside what `describe` says."""


def describe(study: Study) -> Data:
    """Say what a study holds."""
    provenance, entries = study.provenance, list(study.documents())
    values = defaultdict(set)
    for name, value in (cell for entry in entries for cell in entry.metadata.items()):
        values[name].add(value)
    return {
        "title": study.path.stem,
        "find": provenance.find,
        "models": [model.name for model in provenance.models.values()],
        "threshold": provenance.threshold,
        "punThreshold": provenance.pun_threshold,
        "documents": [
            {"key": one.id, "name": one.name, "words": one.word_count, "length": one.characters} for one in entries
        ],
        "columns": list(values),
        "usualGroups": next((name for name, own in values.items() if 1 < len(own) <= _USUAL_GROUPS), None),
        "coders": study.coders(),
        "domains": study.domains(),
        "hasSalience": any(not np.isnan(words.salience).all() for words in words_under(study, Filters())),
    }


def entries(study: Study, page: Page) -> list[Data]:
    own = islice(study.documents(), page.offset, page.offset + page.limit)
    return [{"key": one.id, "name": one.name, "words": one.word_count, "metadata": one.metadata} for one in own]


def totals(study: Study, view: View) -> Data:
    found = Counter[str]()
    for one in select(study, view):
        metaphors, checked = (int(np.count_nonzero(mask)) for mask in (one.metaphors, one.words.checked))
        found.update(metaphors=metaphors, puns=len(one.puns), checked=checked)
    counts: Data = {name: found[name] for name in ("metaphors", "puns", "checked")}
    if view.word.strip() or view.lemma or view.status or not view.metaphors:
        return counts
    return counts | _estimate(study, replace(view.filters(), threshold=None, pun_threshold=None), version(study))


@lru_cache(maxsize=1)
def _estimate(study: Study, filters: Filters, version: tuple[int, int]) -> Data:
    """It needs no threshold, and so outlasts the moves of those sliders."""
    error = study.provenance.density_error
    found = error is not None and estimate_words(words_under(study, filters), error)
    return {"estimate": found._asdict()} if found else {}


def passages(study: Study, spans: list[Span]) -> list[Data]:
    """Return stretches of text, each with all of its words."""
    found: list[Data] = []
    for span in spans:
        reading = study.read(span.doc)
        words = shown_marks(reading, slice(*reading.words.start.searchsorted([span.start, span.end])))
        found.append({"text": reading.text[span.start : span.end], "words": words})
    return found


def shown_marks(reading: Reading, which: NDArray[np.intp] | slice, *, as_units: bool = True) -> list[Data]:
    """Describe words, and unless told otherwise those of a unit as one."""
    words = page_data.coded_words(reading, which)
    for word in words:
        word.data["doc"] = reading.entry.id
    marks = page_data.as_marks(words) if as_units else [word.data for word in words]
    for one in (one for mark in marks for one in (mark, *mark.get("members", ()))):
        one["word"] = reading.text[one["start"] : one["end"]]
    return marks


def mark_at(reading: Reading, start: int, *, as_unit: bool = True) -> Data:
    """Describe the word that starts there, or the unit that it is in."""
    words = reading.words
    at = words.start.searchsorted([start])
    if as_unit and words.unit_kind[at[0]]:
        near = np.arange(*words.start.searchsorted([words.unit_start[at[0]], words.unit_end[at[0]]]))
        at = near[(words.unit_kind[near] > 0) & (words.unit_start[near] == words.unit_start[at[0]])]
    return shown_marks(reading, at, as_units=as_unit)[0]


def stretches(study: Study, view: View) -> list[Data]:
    """Count the metaphors in each column of one document's position chart."""
    for one in select(study, view):
        columns = page_data.stretches(one.words.start)
        marks = np.split(one.metaphors, np.cumsum([words for _, words in columns])[:-1])
        return [
            {"start": start, "words": words, "metaphors": int(own.sum())}
            for (start, words), own in zip(columns, marks, strict=True)
        ]
    return [{"start": 0, "words": 0, "metaphors": 0}]


def counts(study: Study, view: View) -> list[tuple[int, str | None, int]]:
    """Count the metaphors of each document and part of speech."""
    rows = []
    for words, _, metaphors, *_ in select(study, view):
        keys, sizes = np.unique(words.document[metaphors] << 8 | words.pos[metaphors], return_counts=True)
        rows += [(key >> 8, TAGS[key & 255], size) for key, size in zip(keys.tolist(), sizes.tolist(), strict=True)]
    return rows


def lemmas(study: Study, view: Rows) -> Data:
    """Count each lemma's metaphors and the documents that have one, commonest first. Return a page of them."""
    keys = [one.words.document[one.metaphors] << 32 | one.words.headword[one.metaphors] for one in select(study, view)]
    pairs, sizes = np.unique(np.concatenate([np.zeros(0, np.int64), *keys]), return_counts=True)
    marks, documents = np.bincount(pairs & 0xFFFFFFFF, sizes), np.bincount(pairs & 0xFFFFFFFF)
    wanted, spellings = view.offset + view.limit, study.spellings()
    fewest = np.sort(marks)[-wanted] if len(marks) >= wanted else 1
    common = np.flatnonzero(marks >= max(fewest, 1)).tolist()
    rows = [(spellings[lemma], int(marks[lemma]), int(documents[lemma])) for lemma in common]
    rows.sort(key=lambda row: (-row[1], row[0].lower()))
    return {"total": int(np.count_nonzero(marks)), "rows": rows[view.offset : wanted]}
