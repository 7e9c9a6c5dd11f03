"""What each corpus teaches BasicBERT's facets. A word that a corpus did not label teaches nothing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from scipy.special import expit

from tropes.core.layers import IGNORED
from tropes.eval.metaphor_corpora import Row, join_sentences
from tropes.eval.metaphor_corpora.spans import Span, read_lcc, read_lcc_domains, read_magpie
from tropes.eval.metaphor_corpora.vuamc import Lexical, read_vuamc
from tropes.metaphor.examples import split_items
from tropes.text.function_words import is_content_word
from tropes.text.words import is_word, split_words
from tropes.train.metaphor.written import Written, is_for_dev, read_written, read_written_idioms

_AROUND_SPAN = 10
"""How many units are read on each side of a training span. The rest of a sentence would double the work."""
_DEV_SPANS = 1200
_WRITTEN_SALIENCE = (0.05, 0.6, 0.98)
_LCC_SALIENCE = 0.9
"""LCC marks familiar images too, which should rank below fresh ones."""


@dataclass
class Labelled:
    """Units that are read together, and for each facet the label of some, by position.

    A label is a chance, or the names of the classes that are right.
    """

    corpus: str
    words: list[str]
    labels: dict[str, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))


def read_domain_words() -> dict[str, list[str]]:
    """Return the model-labelled source domains of each lemma, the likeliest first."""
    lines = files("tropes.train").joinpath("examples/domain_words.tsv").read_text(encoding="utf-8").splitlines()
    return {lemma: names.split(",") for lemma, names in (line.split("\t") for line in lines if line[0] != "#")}


def read_labelled(
    data: Path, vua: tuple[list[Row], list[Row]], *, passage_words: int
) -> tuple[list[Labelled], list[Labelled]]:
    """Return the training and the dev data of all facets, given VUA20's training and dev sentences."""
    lcc, concepts, idioms = read_lcc(data), read_lcc_domains(data), read_magpie(data)["dev"]
    domains = {span[:3]: span.domain for split in ("train", "dev") for span in concepts[split]}
    dev_texts = {span.text for span in lcc["dev"][:_DEV_SPANS]}
    lcc_parts = [[one for one in lcc["train"] if one.text not in dev_texts], lcc["dev"][:_DEV_SPANS]]
    # The rest of LCC's dev file adds a third to the sentences that have a domain.
    lcc_parts[0] += [one for one in lcc["dev"] if one.text not in dev_texts and one[:3] in domains]
    parts: list[list[Labelled]] = []
    for is_dev, (rows, lines, spans) in enumerate(zip(vua, read_written(), lcc_parts, strict=True)):
        own_idioms = [one for one in idioms if is_for_dev(one.idiom) == is_dev]
        parts.append(
            [
                *_from_vua(rows, read_vuamc(data, rows), passage_words),
                *map(_from_written, lines),
                *(_from_lcc(span, domains.get(span[:3]), whole=bool(is_dev)) for span in spans),
                *(_from_magpie(span, whole=bool(is_dev)) for span in own_idioms),
            ]
        )
    return parts[0] + list(map(_from_written_idiom, read_written_idioms())), parts[1]


def _from_vua(rows: list[Row], lexical: list[list[Lexical | None]], passage_words: int) -> Iterator[Labelled]:
    coded = [(row, own) for row, own in zip(rows, lexical, strict=True) if any(row["targets"]) or any(own)]
    entries = (entry for _, own in coded for entry in own)
    for row in join_sentences([row for row, _ in coded], words=passage_words):
        facts = [next(entries) for _ in row["words"]]
        one = Labelled("vua", [])
        for place, (index, unit, bears) in enumerate(split_items(row["words"])):
            one.words.append(unit)
            entry, label, novelty = facts[index], row["labels"][index], row["novelty"][index]
            if not (bears and is_word(unit)) or label == IGNORED:
                continue
            if not label or not is_content_word(unit):
                one.labels["salience"][place] = 0.0
            elif novelty != IGNORED:
                one.labels["salience"][place] = float(expit(6 * novelty))
            if entry:
                one.labels["signal"][place] = float(entry.is_signal)
                one.labels["particle"][place] = float(entry.verb_back > 0)
                if entry.kind:
                    one.labels["kind"][place] = [entry.kind]
        yield one


def _from_written(line: Written) -> Labelled:
    one = Labelled("written", line.words)
    for place, (word, mark, is_signal, idiom) in enumerate(zip(*line, strict=True)):
        if not is_word(word):
            continue
        one.labels["salience"][place] = _WRITTEN_SALIENCE[mark.salience] if mark else 0.0
        one.labels["signal"][place] = float(is_signal)
        if idiom != IGNORED:
            one.labels["idiom"][place] = float(idiom)
        if mark:
            one.labels["kind"][place] = [mark.kind]
            one.labels["source"][place] = [mark.source]
            one.labels["target"][place] = [mark.target or ""]
    return one


def _from_written_idiom(line: Written) -> Labelled:
    one = Labelled("written", line.words)
    one.labels["idiom"] = {place: float(label) for place, label in enumerate(line.idioms) if label != IGNORED}
    return one


def _from_lcc(span: Span, domain: str | None, *, whole: bool) -> Labelled:
    words, inside = _around(span, whole)
    one = Labelled("lcc", words)
    for place in [place for place in inside if is_content_word(words[place])] or inside:
        one.labels["salience"][place] = _LCC_SALIENCE * span.is_figurative
        if domain:
            one.labels["source"][place] = [domain]
    return one


def _from_magpie(span: Span, *, whole: bool) -> Labelled:
    words, inside = _around(span, whole)
    one = Labelled("magpie", words)
    one.labels["idiom"] = dict.fromkeys(inside, float(span.is_figurative))
    return one


def _around(span: Span, whole: bool) -> tuple[list[str], list[int]]:
    """Return the units around a span, and the positions of its own words among them."""
    units = split_words(span.text)
    inside = [place for place, unit in enumerate(units) if unit.start < span.end and unit.end > span.start]
    reach = len(units) if whole else _AROUND_SPAN
    first = max(inside[0] - reach, 0)
    words = [unit.text for unit in units[first : inside[-1] + 1 + reach]]
    return words, [place - first for place in inside if is_word(units[place].text)]
