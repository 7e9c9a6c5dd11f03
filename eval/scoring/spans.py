"""Scores a metaphor pipeline's salience, domains and idioms on the corpora that label a span."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from tropes.core.pipeline import Progress
from tropes.eval.machine import describe_machine
from tropes.eval.metaphor_corpora.spans import Span, read_domain_checks, read_lcc, read_lcc_domains, read_magpie
from tropes.lexicon.inflection import stem
from tropes.text.document import Document
from tropes.text.findings import STRIKING, Json, Metaphor

SPAN_CORPORA = ("lcc", "magpie", "domains")


def evaluate_spans(pipeline: Any, dataset: str, data: Path, *, progress: Progress | None = None) -> Json:
    """Return the `shares` of a corpus's test spans that are right, each with its number of `items`."""
    model = pipeline.model.facet_model
    if not model.facets:
        raise ValueError(f"This model has not learned salience, domains or idioms, which {dataset} scores.")
    if dataset == "magpie":
        spans = read_magpie(data)["test"]
        found = words_within(pipeline, spans, progress)
        shares = {"idiom or none": [_has_idiom(found[one]) == one.is_figurative for one in spans]}
    elif dataset == "domains":
        spans = read_domain_checks()
        found = words_within(pipeline, spans, progress)
        named = [(one.target, guess) for one in spans if (guess := _head(found[one]).target_domain)]
        shares = {
            "source domain": [_head(found[one]).source_domain == one.domain for one in spans],
            "target domain, where one is named": [gold == guess for gold, guess in named],
        }
    else:
        shares = _lcc(pipeline, data, set(map(stem, model.processor.lexicon["domains"])), progress)
    figures = {name: {"share": fmean(own), "items": len(own)} for name, own in shares.items() if own}
    return {"shares": figures, "hardware": describe_machine(pipeline.device)}


def words_within(pipeline: Any, spans: Sequence[Span], progress: Progress | None) -> dict[Span, list[Metaphor]]:
    """Run a pipeline once on each whole text, and return the scored words of each span."""
    documents = {span.text: Document(span.text) for span in spans}
    pipeline.annotate(list(documents.values()), progress=progress)
    return {
        span: [one for one in documents[span.text].scored_words if one.start < span.end and one.end > span.start]
        for span in spans
    }


def _lcc(pipeline: Any, data: Path, listed: set[str], progress: Progress | None) -> dict[str, list[bool]]:
    spans, concepts = read_lcc(data)["test"], read_lcc_domains(data)
    found = words_within(pipeline, spans + concepts["test"], progress)
    heads = {span: _head(own) for span, own in found.items()}
    seen = {stem(word) for one in concepts["train"] + concepts["dev"] for word in one.words.lower().split()}

    def domains(without: set[str]) -> list[bool]:
        return [
            heads[one].source_domain == one.domain
            for one in concepts["test"]
            if not {stem(heads[one].word.lower()), stem(heads[one].lemma)} & without
        ]

    threshold = pipeline.model.config.threshold
    return {
        "salience": [((heads[one].salience or 0) >= STRIKING) == one.is_figurative for one in spans],
        "metaphors marked": [any(own.score >= threshold for own in found[one]) for one in spans if one.is_figurative],
        "source domain": domains(set()),
        "source domain, lemma not in LCC's training": domains(seen),
        "source domain, nor in the lexicon": domains(seen | listed),
    }


def _head(words: Sequence[Metaphor]) -> Metaphor:
    """The word that speaks for a span: its most salient. A span of marks alone has no answer to give."""
    nothing = Metaphor(word="", start=0, end=0, score=0, pos=None, novelty=None, lemma="")
    return max(words, key=lambda one: one.salience or 0, default=nothing)


def _has_idiom(words: Sequence[Metaphor]) -> bool:
    return any(one.unit and one.unit.kind == "idiom" for one in words)
