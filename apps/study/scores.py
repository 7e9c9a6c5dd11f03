"""Puts a text and what the models found in it into a study."""

import hashlib
import json
from dataclasses import asdict
from functools import cache, partial
from math import nan

import numpy as np

from tropes.text.document import Document
from tropes.text.findings import Metaphor
from tropes.text.function_words import is_content_word
from tropes.text.words import is_word, normalize
from tropes_apps.study.records import Provenance
from tropes_apps.study.schema import DETAIL, KIND_NAMES, NO_DETAIL, SPAN, TAGS, UNIT_NAMES, WORD, storable
from tropes_apps.study.store import Study


def digest(text: str) -> str:
    """Sum up a text, so that it is known again under any name."""
    return hashlib.sha256(storable(text).encode()).hexdigest()


def put_analysis(study: Study, provenance: Provenance) -> int:
    """Make this the study's latest analysis, and return its id."""
    with study.changing():
        study.database.upgrade()
        if (analyses := study.analyses()) and analyses[max(analyses)] == provenance:
            return max(analyses)
        return study.database.insert("analyses", provenance=json.dumps(asdict(provenance)))


def put_scores(study: Study, document: Document, analysis: int) -> int:
    """Store an annotated document's text and findings in place of any earlier ones, and return the text's id."""
    database, key = study.database, digest(document.text)
    sentences = [(sentence[0].start, sentence[-1].end) for sentence in document.sentences]
    marks = [(unit.start, unit.end) for sentence in document.sentences for unit in sentence if not is_word(unit.text)]
    with study.changing():
        database.upgrade()
        text = database.value("SELECT id FROM texts WHERE digest = ?", key)
        text = text or database.insert("texts", digest=key, text=storable(document.text))
        database.run("DELETE FROM scores WHERE text = ?", text)
        words, details = _pack_words(study, document)
        database.insert(
            "scores",
            text=text,
            analysis=analysis,
            characters=len(document.text),
            words=words,
            details=details,
            sentences=np.array(sentences, SPAN).tobytes(),
            punctuation=np.array(marks, SPAN).tobytes(),
        )
        for metaphor in document.metaphors:
            if explanation := metaphor.to_json().get("explanation"):
                database.insert("explanations", text=text, start=metaphor.start, explanation=json.dumps(explanation))
        reported = {pun.start for pun in document.puns}
        for pun in {one.start: one for one in (*document.possible_puns, *document.puns)}.values():
            found = pun.to_json()
            meaning = json.dumps({name: found[name] for name in ("kind", "senses", "reason")}) if pun.meaning else None
            place = {"text": text, "start": pun.start, "end": pun.end}
            database.insert("puns", **place, score=pun.score, meaning=meaning, is_possible=pun.start not in reported)
    return text


def _pack_words(study: Study, document: Document) -> tuple[bytes, bytes | None]:
    """Return a document's `WORD`s, and their `DETAIL`s unless the model gives none."""
    scored = {word.start: word for word in document.scored_words}

    @cache
    def number(table: str, column: str, name: str) -> int:
        known = study.database.value(f"SELECT id FROM {table} WHERE {column} = ?", storable(name))
        return known or study.database.insert(table, **{column: storable(name)})

    spelled = partial(number, "spellings", "spelling")

    def detail(word: Metaphor) -> tuple[float, ...]:
        domains = [number("domains", "name", name) if name else 0 for name in (word.source_domain, word.target_domain)]
        unit = (UNIT_NAMES.index(one.kind), spelled(one.lemma), one.start, one.end) if (one := word.unit) else [0] * 4
        salience, signal = nan if word.salience is None else word.salience, spelled(word.signal) if word.signal else 0
        return salience, KIND_NAMES.index(word.kind), signal, *domains, *unit

    rows, details = [], []
    for place, sentence in enumerate(document.sentences):
        for text, start, end in (unit for unit in sentence if is_word(unit.text)):
            form = spelled(normalize(text).lower())
            if word := scored.get(start):
                novelty = nan if word.novelty is None else word.novelty
                judged = (spelled(word.lemma), word.score, novelty, TAGS.index(word.pos), word.has_content)
            else:
                judged = (form, nan, nan, 0, is_content_word(text))
            rows.append((start, end, place, form, *judged))
            details.append(detail(word) if word else (nan, *[0] * 8))
    packed = np.array(details, DETAIL).tobytes()
    return np.array(rows, WORD).tobytes(), None if packed == NO_DETAIL * len(rows) else packed
