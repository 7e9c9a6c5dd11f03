"""CoNLL-U. Our labels are in the tenth column, so that any reader of the format takes the file."""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import quote

from tropes_apps.exports.methods import describe_marks
from tropes_apps.exports.sentences import Unit, sentences
from tropes_apps.mistakes import one_line
from tropes_apps.study.records import CodedWord, Entry, Filters
from tropes_apps.study.store import Study

_RESERVED = re.compile(r"[%|=,\s]")


def pieces(study: Study, filters: Filters) -> Iterator[str]:
    """Yield the file, a sentence at a time. The format has no place for a document without one."""
    comments = [f"# marks = {one_line(describe_marks(study, filters))}"]
    for reading in study.readings(filters):
        for number, starts_paragraph, units in sentences(reading):
            if number == 1:
                comments = [*_opening(reading.entry), *comments]
            text = "".join(unit.form + " " * unit.has_space_after for unit in units).rstrip()
            comments += [
                *["# newpar"] * starts_paragraph,
                f"# sent_id = d{reading.entry.id}-s{number}",
                f"# text = {text}",
            ]
            lines = [*comments, *(_line(place, unit) for place, unit in enumerate(units, start=1))]
            yield unicodedata.normalize("NFC", "\n".join(lines)) + "\n\n"
            comments = []


def _opening(entry: Entry) -> Iterator[str]:
    yield f"# newdoc id = {one_line(entry.name)}"
    yield from (f"# meta::{_escaped(name)} = {one_line(value)}" for name, value in entry.metadata.items())


def _line(place: int, unit: Unit) -> str:
    lemma, pos, misc = unit.form, "PUNCT" if unit.is_punctuation else "SYM", {}
    if word := unit.word:
        lemma, pos = one_line(word.lemma) or "_", word.pos or "_"
        misc = {
            "CheckedBy": ",".join(map(_escaped, word.verdict.checked_by)),
            "Novelty": "" if word.novelty is None else f"{word.novelty:.3f}",
            "Salience": "" if word.salience is None else f"{word.salience:.4f}",
            "Score": "" if word.score is None else f"{word.score:.4f}",
        }
        if word.marked:
            misc |= {name: _escaped(value) for name, value in _mark(word, unit.paraphrase).items() if value}
        if unit.pun:
            misc["Pun" if unit.pun.marked else "PossiblePun"] = "Yes"
    misc |= {"SpaceAfter": "" if unit.has_space_after else "No", "TokenRange": f"{unit.start}:{unit.end}"}
    labels = "|".join(f"{name}={value}" for name, value in sorted(misc.items()) if value)
    return f"{place}\t{unit.form}\t{lemma}\t{pos}\t_\t_\t_\t_\t_\t{labels}"


def _mark(word: CodedWord, paraphrase: str | None) -> dict[str, str | None]:
    labels = {"Metaphor": "Yes", "Kind": word.kind, "Signal": word.signal, "Paraphrase": paraphrase}
    labels |= {"Domain": word.domain, "TargetDomain": word.target_domain}
    if unit := word.unit:
        labels |= {"Unit": unit.lemma, "UnitKind": unit.kind, "UnitRange": f"{unit.start}:{unit.end}"}
    return labels | {"Counted": None if word.counted else "No"}


def _escaped(value: str) -> str:
    return _RESERVED.sub(lambda found: quote(found[0]), one_line(value))
