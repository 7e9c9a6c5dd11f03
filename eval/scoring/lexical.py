"""Scores what VUA says of a word beside its label: its freshness, lemma, kind and phrasal verb."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score

from tropes.eval.metaphor_corpora.vuamc import Lexical
from tropes.eval.metrics import score_labels
from tropes.text.findings import Json, Metaphor

_FRESH = 0.3
_RESAMPLES = 2000


class Compared(NamedTuple):
    """A word's finding beside the corpus's facts. The words of a sentence follow on from each other."""

    finding: Metaphor
    is_marked: bool
    text_id: str
    facts: Lexical | None


def score_salience(findings: Sequence[Metaphor], ratings: Sequence[float]) -> Json:
    """The average precision for fresh metaphors among all words, of salience and of score times novelty."""
    fresh = [rating > _FRESH for rating in ratings]
    # The baseline is the better of two: with novelty from -1 to 1, and with that scale moved to start at 0.
    baselines = [[one.score * ((one.novelty or 0) + shift) * one.has_content for one in findings] for shift in (0, 1)]
    return {
        "fresh": sum(fresh),
        "average_precision": float(average_precision_score(fresh, [one.salience for one in findings])),
        "baseline": max(float(average_precision_score(fresh, baseline)) for baseline in baselines),
    }


def score_lexical(words: Sequence[Compared]) -> Json:
    """Score lemmas, and with a model that has them phrasal verbs and kinds."""
    lemmas = [one.finding.lemma == one.facts.lemma for one in words if one.facts and one.facts.lemma]
    results: Json = {"lemmas": {"accuracy": float(np.mean(lemmas)), "words": len(lemmas)}}
    if words[0].finding.kind is not None:
        results["phrasal_verbs"] = _phrasal_verbs(words)
        results |= {kind: _kind(words, kind) for kind in ("direct", "personification")}
    return results


def _phrasal_verbs(words: Sequence[Compared]) -> Json:
    """A phrasal verb is right if both its verb and its particle are, a metaphor or not."""
    gold = {
        (place - one.facts.verb_back, place) for place, one in enumerate(words) if one.facts and one.facts.verb_back
    }
    spans: dict[int, list[int]] = {}
    for place, one in enumerate(words):
        if one.finding.unit and one.finding.unit.kind == "phrasal verb":
            spans.setdefault(id(one.finding.unit), []).append(place)  # Equal units of two passages are not one.
    found = {(places[0], places[-1]) for places in spans.values()}
    right = len(found & gold)
    return {
        "precision": right / max(len(found), 1),
        "recall": right / max(len(gold), 1),
        "f1": 2 * right / max(len(found) + len(gold), 1),
        "targets": len(gold),
    }


def _kind(words: Sequence[Compared], kind: str) -> Json:
    """Score the words that are marked and of a kind, with a 95% interval of the F1 from resampling texts."""
    known = [(one, one.facts) for one in words if one.facts]
    found = np.array([one.is_marked and one.finding.kind == kind for one, _ in known])
    gold = np.array([facts.kind == kind for _, facts in known])
    texts = np.unique([one.text_id for one, _ in known], return_inverse=True)[1]
    right, either = np.bincount(texts, found & gold), np.bincount(texts, found.astype(int) + gold)
    drawn = np.random.default_rng(0).integers(len(right), size=(_RESAMPLES, len(right)))
    interval = np.quantile(2 * right[drawn].sum(axis=1) / either[drawn].sum(axis=1).clip(min=1), [0.025, 0.975])
    scores = score_labels(found, gold)
    figures = {"precision": scores["precision"], "recall": scores["recall"], "f1": scores["f1"]}
    return figures | {"targets": int(gold.sum()), "f1_interval": interval.tolist()}
