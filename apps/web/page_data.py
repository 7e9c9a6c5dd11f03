"""Words and documents as the front end reads them, from a report's file or from the workbench's server.

They are JSON, in which what is not known is left out. Offsets count characters, as Python does.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropes_apps.study.reading import Reading
from tropes_apps.study.records import CodedPun, CodedUnit, CodedWord, Verdict
from tropes_apps.writers.marks import find_signal

if TYPE_CHECKING:
    from tropes.text.findings import Metaphor, Unit

Data = dict[str, Any]
"""An object for the page, whose keys come and go with what is known."""

_STRETCHES = 40
_STRETCH_WORDS = 50
_PARAPHRASES = 5
_PASSAGE_MARGIN = 200
_SENTENCE_END = re.compile(r"""[.!?]["'\u2019\u201d)]*(?=\s)|(?=\n\s*\n)""")


class PageWord(NamedTuple):
    """A word's data, and the unit that it is shown in. A unit takes its facts from its first word of highest `rank`."""

    data: Data
    unit: "Unit | CodedUnit | None" = None
    rank: tuple[bool, ...] = ()


def known(**values: object) -> Data:
    return {name: value for name, value in values.items() if value is not None}


def word_data(word: "Metaphor | CodedWord", text: str) -> Data:
    """Describe what the filters and the details read of a word, apart from its score."""
    return known(
        start=word.start,
        end=word.end,
        lemma=word.lemma,
        headword=word.unit and word.unit.lemma,
        pos=word.pos,
        novelty=word.novelty,
        content=word.has_content,
        salience=word.salience,
        kind=word.kind,
        domain=word.source_domain,
        target=word.target_domain,
        signal=word.signal,
        signalAt=find_signal(text, word.signal, word.start),
    )


def evidence_data(evidence: Mapping[str, Any] | None) -> Data | None:
    """Keep of an explanation, as JSON lines have it, what the page shows."""
    if not evidence:
        return None
    senses = {name: one for name in ("contextual_sense", "basic_sense") if (one := evidence[name])}
    return known(
        **{name: evidence[name] for name in ("distance", "literal_uses", "metaphorical_uses", "reason")},
        **{name: known(gloss=one["gloss"], example=one.get("example")) for name, one in senses.items()},
        paraphrases=[one["word"] for one in evidence.get("paraphrases", ())[:_PARAPHRASES]] or None,
    )


def pun_data(score: float | None, meaning: Mapping[str, object] | None, *, possible: bool = False) -> Data:
    said = {name: (meaning or {}).get(name) for name in ("kind", "senses", "reason")}
    return known(score=score, possible=possible or None, **said)


def coded_words(reading: Reading, which: NDArray[np.bool_] | NDArray[np.integer] | slice) -> list[PageWord]:
    """Describe some of a study's words. A `label` is there only if it is the coders'."""
    puns, found = {pun.start: pun for pun in reading.puns}, []
    for word in reading.coded(which):
        data = word_data(word, reading.text) | _verdict(word.verdict)
        data |= known(
            score=word.score,
            label=word.label if word.ruled else None,
            modelKind=word.model_kind,
            modelDomain=word.model_domain,
            explanation=evidence_data(reading.explanations.get(word.start)),
            pun=_coded_pun(puns[word.start]) if word.start in puns else None,
        )
        found.append(PageWord(data, word.unit, (word.counted, word.predicted, word.has_content)))
    return found


def as_marks(words: Iterable[PageWord]) -> list[Data]:
    """Make one item of each unit, with its span and with its words as `members`. Other words stay as they are."""
    groups: dict[object, list[PageWord]] = defaultdict(list)
    for word in words:
        groups[word.unit or word.data["start"]].append(word)
    return [_unit_data(own, own[0].unit) if own[0].unit else own[0].data for own in groups.values()]


def passage_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span to the ends of its sentences, or where those are far to some whole words."""
    first, last = max(0, start - _PASSAGE_MARGIN), min(len(text), end + _PASSAGE_MARGIN)
    before, after = list(_SENTENCE_END.finditer(text, first, start)), _SENTENCE_END.search(text, end, last)
    if before or first:
        first = before[-1].end() if before else max(first, text.find(" ", first, start))
    if after or last < len(text):
        last = after.end() if after else max(end, text.rfind(" ", end, last))
    return start - len(text[first:start].lstrip()), last


def stretches(starts: Sequence[int] | NDArray[np.integer]) -> list[tuple[int, int]]:
    """Cut a document, given its words' starts, into the position chart's columns: each a start and a word count."""
    parts = max(1, min(_STRETCHES, len(starts) // _STRETCH_WORDS))
    cuts = [len(starts) * number // parts for number in range(parts + 1)]
    return [(int(starts[first]) if first else 0, last - first) for first, last in pairwise(cuts)]


def _unit_data(words: list[PageWord], unit: "Unit | CodedUnit") -> Data:
    head = max(words, key=lambda word: word.rank).data
    members = [{name: value for name, value in word.data.items() if name != "explanation"} for word in words]
    own = {"start": unit.start, "end": unit.end, "unit": unit.kind, "members": members}
    return {name: value for name, value in head.items() if name != "pun"} | own


def _coded_pun(pun: CodedPun) -> Data:
    found = pun_data(pun.score, pun.meaning, possible=pun.possible)
    return found | _verdict(pun.verdict) | known(label=pun.verdict.label)


def _verdict(verdict: Verdict) -> Data:
    if not verdict.decisions:
        return {}
    decisions = [
        known(coder=one.coder, final=one.is_final, label=one.label, kind=one.kind, domain=one.domain, note=one.note)
        for one in verdict.decisions
    ]
    return {"checked": bool(verdict.checked_by), "disputed": verdict.needs_settling, "decisions": decisions}
