"""Scores the pun models on text as people type it: model-written pairs that were held apart, and unseen prose."""

import random
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Literal

from tropes.analysis import Analyzer
from tropes.pun.gate import has_cue, passes, read_gate
from tropes.text.document import Document
from tropes.text.findings import Pun
from tropes.train.metaphor.pun_gate import DEV_FOLD, TEST_FOLD, semeval_puns
from tropes.train.pun.data import PunData, PunText, read_prose, take_sentences
from tropes.train.pun.near_misses import propose_replacements
from tropes.train.pun_senses.hidden import hidden_among
from tropes.train.written import WrittenPun, written_puns

_VARIED_PUNS = 200
"""How many puns are also tried between neighbours, and with their word replaced."""

Line = dict[str, object]


def measure_locator(
    analyzer: Analyzer, data: Path, *, part: Literal["tuning", "scoring"], sentences: int
) -> list[Line]:
    """Score `pun-location` at its saved thresholds, on all pairs of a part and on so many sentences of prose."""
    locator, pairs = analyzer.pun_pipeline, _shuffled(part)

    def read(texts: Iterable[str]) -> list[Document]:
        locator.annotate(documents := list(map(Document, texts)))
        return documents

    puns, plain = read(one.text for one in pairs), read(one.look_alike for one in pairs)
    lines = _pair_lines("pun-location", pairs, puns, plain)

    varied = [PunText.from_span(*one[:3]) for one in pairs[:_VARIED_PUNS]]
    words = propose_replacements(varied, language_model=PunData.language_model, device=locator.device)
    near_misses = read(pun.replaced(word).as_text() for pun, word in zip(varied, words, strict=True) if word)
    lines.append(_line("Near misses called puns", [bool(one.puns) for one in near_misses]))
    analyzer.annotate(near_misses := near_misses[: _VARIED_PUNS // 2])
    lines.append(_line("  By analyze", [bool(one.puns) for one in near_misses]))

    prose = read_prose(data)["dev" if part == "tuning" else "test"]
    dull = [one for passage in prose for one in passage if 5 < len(one.split()) < 16 and one.endswith(".")]
    found, rng = [document for document in puns if document.puns][:_VARIED_PUNS], random.Random(0)
    sides = [(f"{rng.choice(dull)} ", f"{'.' * one.text[-1].isalnum()} {rng.choice(dull)}") for one in found]
    pages = read(before + one.text + after for one, (before, after) in zip(found, sides, strict=True))
    kept = [
        any(pun.start - len(before) in [own.start for own in alone.puns] for pun in page.puns)
        for alone, page, (before, _) in zip(found, pages, sides, strict=True)
    ]
    lines.append(_line("Found again between two unrelated sentences", kept))
    spans = [(len(before), len(before + one.text)) for one, (before, _) in zip(found, sides, strict=True)]
    lines += _gate_lines(analyzer, data, found, list(compress(zip(pages, spans, strict=True), kept)), part=part)

    if passages := take_sentences(prose, sentences):
        texts = read(("\n\n" if number % 2 else " ").join(passage) for number, passage in enumerate(passages))
        count = sum(map(len, passages))
        lines.append(_rate("False puns in 100 prose sentences", sum(len(one.puns) for one in texts), count))
        lines.append(_rate("Possible puns in 100 of them", sum(len(one.possible_puns) for one in texts), count))
        analyzer.annotate(texts := [Document(one.text) for one in texts])
        passed = [_passes(one, own[0].start, own[-1].end) for one in texts for own in one.sentences]
        lines.append(_rate("False puns of analyze in 100 of them", sum(len(one.puns) for one in texts), count))
        lines.append(_line("Sentences that pass the gate", passed))
    return lines


def measure_explainer(analyzer: Analyzer, *, part: Literal["tuning", "scoring"], count: int) -> list[Line]:
    """Score `analyze` on so many pairs of a part, and `pun-interpretation` on their puns on sound."""
    pairs = _shuffled(part)[:count]
    puns, plain = [Document(one.text) for one in pairs], [Document(one.look_alike) for one in pairs]
    analyzer.annotate(puns + plain, find="puns")
    reported = [pun.meaning.senses if pun.meaning else [] for one in puns + plain for pun in one.puns]
    lacking = [not senses or not all(sense.support for sense in senses) for senses in reported]

    recovered = []
    for pair, document in zip(pairs, puns, strict=True):
        if pair.hidden:
            if not (explained := [one for one in document.puns + document.possible_puns if _is_on(pair, one)]):
                explained = [Pun(word=pair.text[pair.start : pair.end], start=pair.start, end=pair.end, score=1.0)]
                analyzer.gloss_pipeline.annotate([Document(pair.text, puns=explained)])
            recovered.append(_has_hidden_word(analyzer, pair, explained[0]))
    return [
        *_pair_lines("analyze", pairs, puns, plain),
        _line("Reported puns without two supported meanings", lacking),
        _line("Hidden words recovered, given the pun word", recovered),
    ]


def _gate_lines(
    analyzer: Analyzer,
    data: Path,
    alone: list[Document],
    pages: list[tuple[Document, tuple[int, int]]],
    *,
    part: Literal["tuning", "scoring"],
) -> list[Line]:
    """Of puns that the locator finds, count those that the metaphor model's gate would keep from it."""
    corpus = [Document(text) for text, *_ in semeval_puns(data, [DEV_FOLD if part == "tuning" else TEST_FOLD])]
    analyzer.pun_pipeline.annotate(corpus)
    corpus = [one for one in corpus if one.puns]
    analyzer.metaphor_pipeline.annotate([*alone, *corpus, *(page for page, _ in pages)])
    return [
        _line("Found puns that the gate loses: alone", [not passes(read_gate(one), 0, len(one.text)) for one in alone]),
        _line("  Within prose", [not _passes(page, *span) for page, span in pages]),
        _line("  SemEval's, as if in prose", [not _passes(one, 0, len(one.text)) for one in corpus]),
    ]


def _passes(document: Document, start: int, end: int) -> bool:
    return (gate := read_gate(document)) is None or has_cue(gate, start, end)


def _has_hidden_word(analyzer: Analyzer, pair: WrittenPun, pun: Pun) -> bool:
    """Whether the second sense is one of the hidden word, or of a phrase with it."""
    if not pun.meaning or pun.meaning.kind != "heterographic":
        return False
    bases = analyzer.gloss_pipeline.reader.inventory.bases
    pair = pair._replace(hidden=(*pair.hidden, *(base for word in pair.hidden for base, _ in bases(word))))
    lemma = pun.meaning.senses[1].lemma
    return bool(hidden_among(pair, [lemma, *lemma.split()]))


def _pair_lines(
    by: str, pairs: Sequence[WrittenPun], puns: Sequence[Document], plain: Sequence[Document]
) -> list[Line]:
    found, called = ([bool(one.puns) for one in own] for own in (puns, plain))
    shown, hinted = ([bool(one.puns or one.possible_puns) for one in own] for own in (puns, plain))
    located = [any(_is_on(pair, pun) for pun in one.puns) for pair, one in zip(pairs, puns, strict=True) if one.puns]
    return [
        _line(f"Accuracy of {by}", [*found, *(not one for one in called)]),
        _line("  Puns found", found),
        _line("  Of those, on the right word", located),
        _line("  Look-alikes called puns", called),
        _line("Accuracy if possible puns count", [*shown, *(not one for one in hinted)]),
        _line("  Puns found or possible", shown),
    ]


def _is_on(pair: WrittenPun, pun: Pun) -> bool:
    return pair.start <= pun.start < pair.end


def _shuffled(part: Literal["tuning", "scoring"]) -> list[WrittenPun]:
    pairs = written_puns(part)
    return random.Random(0).sample(pairs, len(pairs))


def _line(measure: str, outcomes: Sequence[bool]) -> Line:
    return {"measure": measure, "value": fmean(outcomes) if outcomes else "", "of": len(outcomes)}


def _rate(measure: str, count: int, sentences: int) -> Line:
    return {"measure": measure, "value": 100 * count / sentences, "of": sentences}
