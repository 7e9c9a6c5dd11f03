"""Builds a study from marked-up text, without a model."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from tropes.text.document import Document
from tropes.text.findings import Metaphor, Pun, PunMeaning, PunSense, Unit
from tropes.text.function_words import is_content_word
from tropes.text.words import is_word
from tropes_apps.study.records import Choice, Model, Provenance
from tropes_apps.study.scores import put_analysis, put_scores
from tropes_apps.study.store import Study

PROVENANCE = Provenance(
    models={role: Model(f"marked-{role}", "0" * 16) for role in ("metaphors", "puns", "senses")},
    versions={"tropes": "0.1.0"},
    possible_threshold=0.2,
)
_MARK = re.compile(r"\[([^\s\[\]]+)([^\[\]]*)\]")


def marked_document(marked: str) -> Document:
    """Read `Prices [soared].` or `[sank lemma=sink score=0.7 pos=VERB novelty=0.4]` or `[interest pun=0.8]`.

    A word in brackets scores 0.9 and is a verb. Any other, and a pun without a `score`, scores 0.1 and is a noun,
    or a determiner if it is a function word. Novelty is 0, and the lemma is the word in small letters.

    A word may have a `salience`, `kind`, `signal`, `domain` and `target`, and be a `possible=0.4` pun. Marks that
    follow each other with the same `unit=give_up` are a phrasal verb, or else what `unit_kind` says.
    """
    options, removed = {}, 0
    for match in _MARK.finditer(marked):
        options[match.start() - removed] = dict(pair.split("=") for pair in match[2].split())
        removed += len(match[0]) - len(match[1])
    document = Document(_MARK.sub(r"\1", marked))
    for word, start, end in (unit for sentence in document.sentences for unit in sentence if is_word(unit.text)):
        own = options.get(start, {})
        is_metaphor = start in options and not own.keys() & {"pun", "possible"}
        document.scored_words.append(
            Metaphor(
                word=word,
                start=start,
                end=end,
                score=float(own.get("score", 0.9 if is_metaphor else 0.1)),
                pos=own.get("pos", "VERB" if is_metaphor else "NOUN" if is_content_word(word) else "DET"),
                novelty=float(own.get("novelty", 0)),
                lemma=own.get("lemma", word.lower()),
                salience=float(own["salience"]) if "salience" in own else None,
                kind=own.get("kind"),
                signal=own.get("signal"),
                source_domain=own.get("domain"),
                target_domain=own.get("target"),
            )
        )
        if "pun" in own:
            senses = [PunSense(word, f"{word}%{number}", f"meaning {number} of {word}", 0.5) for number in (1, 2)]
            meaning = PunMeaning("homographic", senses)
            document.puns.append(Pun(word=word, start=start, end=end, score=float(own["pun"]), meaning=meaning))
        if "possible" in own:
            document.possible_puns.append(Pun(word=word, start=start, end=end, score=float(own["possible"])))
    marks = (word for word in document.scored_words if word.start in options)
    for name, group in groupby(marks, lambda word: options[word.start].get("unit")):
        for word in (words := list(group)) if name else ():
            kind = options[words[0].start].get("unit_kind", "phrasal verb")
            word.unit = Unit(kind, name.replace("_", " "), words[0].start, words[-1].end)
    return document


def marked_study(
    path: Path, texts: Mapping[str, str], metadata: Mapping[str, Mapping[str, str]] | None = None
) -> Study:
    """Make and open a study of marked texts by their names. Ids count from 1, and `a/b.txt` has the `folder` `a`."""
    study = Study(path, create=True)
    with study.changing():
        sources, targets = (
            sorted({name for text in texts.values() for name in re.findall(rf" {key}=(\w+)", text)})
            for key in ("domain", "target")
        )
        provenance = replace(PROVENANCE, source_domains=sources, target_domains=targets, density_error=10.0)
        analysis = put_analysis(study, provenance)
        for name, marked in texts.items():
            folder, _, file = name.rpartition("/")
            study.database.insert(
                "documents",
                text=put_scores(study, marked_document(marked), analysis),
                name=name,
                collection="",
                source=name,
                source_id=file,
                is_extracted=False,
                metadata=json.dumps({"folder": folder, **(metadata or {}).get(name, {})}),
            )
    return study


def choice(study: Study, document: int, word: str, label: bool | None, **more: str) -> Choice:
    """Choose for a word's first use in a document: `study.decide("A", [choice(study, 1, "soared", False)])`."""
    found = next(one for one in study.read(document).coded() if one.word == word)
    return Choice(document, found.start, found.end, label, **more)
