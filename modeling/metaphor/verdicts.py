"""Turns BasicBERT's outputs into findings, one for each word and mark."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..text.findings import KINDS, Contrast, DomainScore, Metaphor
from ..text.words import Word
from .configuration import POS_TAGS

_SOURCE_DOMAINS = 3
_LEAST_SOURCE, _LEAST_TARGET = 0.15, 0.4
"""The chances from which a domain is named. Every metaphor has a source, and a sentence often shows no target."""
_LEAST_DIRECT = 0.25
"""Direct metaphors are so rare in running text that the head doubts most of them."""
_FRESH_FROM, _FRESH_WEIGHT = 0.1, 8.0


class Verdict(NamedTuple):
    """A finding, and the logits that tie it to others: as a word of an `idiom`, a verb's `particle` or a `signal`."""

    finding: Metaphor
    idiom: float = -torch.inf
    particle: float = -torch.inf
    signal: float = -torch.inf


def judge(model: Any, output: Any, word_rows: Tensor, kept: Sequence[tuple[range, list[Word]]]) -> list[list[Verdict]]:
    """Return the verdicts on a batch, given for each of its rows the places that are wanted and their words."""
    config = model.config  # Its attributes are slow to read, so they are read once.
    has_pos, has_novelty, has_distance = config.has_pos, config.has_novelty, config.use_basic_mip
    is_english, lemma = "en" in config.languages, model.processor.lemma
    rows = [row for row, (places, _) in enumerate(kept) for _ in places]
    where = torch.tensor(rows), torch.tensor([place for places, _ in kept for place in places])
    columns = (
        model.scores(output.logits),
        output.pos_logits.argmax(dim=-1),
        output.novelty,
        1 - torch.cosine_similarity(output.word_vectors.float(), output.basic_vectors.float(), dim=-1),
        model.word_counts[word_rows],
    )
    words = (word for _, own in kept for word in own)
    findings = []
    for word, score, tag, novelty, distance, counts in zip(
        words, *(one[where].tolist() for one in columns), strict=True
    ):
        pos = POS_TAGS[tag] if has_pos else None
        findings.append(
            Metaphor(
                word=word.text,
                start=word.start,
                end=word.end,
                score=score,
                pos=pos,
                novelty=novelty if has_novelty else None,
                lemma=lemma(word.text, pos if is_english else None),
                contrast=Contrast(round(distance, 3) if has_distance else None, *counts),
            )
        )
    facets = output.get("facets")
    verdicts = map(Verdict, findings) if facets is None else _with_facets(model.facet_model, findings, facets[where])
    return [list(islice(verdicts, len(own))) for _, own in kept]


def _freshness(one: Metaphor) -> float:
    """What a fresh metaphor adds to its logit of salience. The head alone ranks familiar images as high."""
    return _FRESH_WEIGHT * max(one.score * (one.novelty or 0) - _FRESH_FROM, 0) * one.has_content


def _with_facets(model: Any, findings: list[Metaphor], logits: Tensor) -> Iterator[Verdict]:
    config, facets = model.config, model.facets.apart(logits.cpu())
    priors = model.processor.domain_priors([one.lemma for one in findings], config.source_domains)
    sources = (facets["source"] + config.lexicon_weight * priors).softmax(dim=-1).topk(_SOURCE_DOMAINS)
    names, targets = config.source_domains, [*config.target_domains, None]
    for one, hint in zip(findings, facets["pun"][:, 0].tolist() if "pun" in facets else (), strict=False):
        one.pun_hint = hint
    kinds, direct = facets["kind"].softmax(dim=-1), KINDS.index("direct")
    columns = (
        (facets["salience"][:, 0] + torch.tensor(list(map(_freshness, findings)))).sigmoid(),
        kinds.argmax(dim=-1).masked_fill(kinds[:, direct] >= _LEAST_DIRECT, direct),
        *sources,
        *facets["target"].softmax(dim=-1).max(dim=-1),
        torch.cat([facets[name] for name in Verdict._fields[1:]], dim=-1),
    )
    for one, salience, kind, chances, numbers, chance, target, ties in zip(
        findings, *(column.tolist() for column in columns), strict=True
    ):
        one.salience, one.kind = salience, KINDS[kind]
        if one.has_content or one.pos == "PROPN":
            one.source_domains = list(map(DomainScore, map(names.__getitem__, numbers), chances))
            one.source_domain = names[numbers[0]] if chances[0] >= _LEAST_SOURCE else None
            one.target_domain = targets[target] if chance >= _LEAST_TARGET else None
        yield Verdict(one, *ties)
