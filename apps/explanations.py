"""`--explain`: the evidence for a metaphor, in the terms of the Metaphor Identification Procedure."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch

from tropes.analysis import Analyzer
from tropes.batching import map_batches
from tropes.function_words import is_content_word
from tropes.text import Word, normalize, split_sentences
from tropes.wordnet import WordNetNotFoundError, load_wordnet
from tropes_apps.settings import CONTENT_TAGS

logger = logging.getLogger(__name__)

Finding = dict[str, Any]

_WORDNET_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
# WordNet's lexicographer files for what can be seen, touched or done with the body. Nouns: animal, artifact,
# body, food, location, object, phenomenon, plant, shape, substance. Verbs: body, competition, consumption,
# contact, motion, perception, weather.
_CONCRETE_FILES = {5, 6, 8, 13, 15, 17, 19, 20, 25, 27, 29, 33, 34, 35, 38, 39, 43}


class _Window(NamedTuple):
    """An input of the encoder, and its findings by their word's index in it."""

    piece: Any
    words: Sequence[Word]
    findings: dict[int, Finding]
    text: str


def has_content(finding: Finding) -> bool:
    """Whether a metaphor is a noun, verb, adjective or adverb, and none such as "have" or "there"."""
    return finding["pos"] in CONTENT_TAGS and is_content_word(finding["word"])


class Explainer:
    """Adds an `explanation` to findings. `docs/command-line.md` describes its keys.

    Args:
        analyzer: Whose models found them.
        limit: For how many metaphors of a document the contextual sense is chosen, the freshest first. Each
            takes a run of the gloss model.
    """

    def __init__(self, analyzer: Analyzer, *, limit: int) -> None:
        self.analyzer, self.limit = analyzer, limit

    @cached_property
    def wordnet(self) -> Any:
        try:
            return load_wordnet(self.analyzer.wordnet)
        except WordNetNotFoundError as error:
            logger.warning("Metaphors are explained without their senses. %s", error)
            return None

    def __call__(self, found: Sequence[tuple[str, list[Finding]]], progress: Callable[[float], None]) -> None:
        """Explain the metaphors of some texts, in place."""
        windows = [window for text, findings in found if findings for window in self._windows(text, findings)]
        sizes = [window.piece.size for window in windows]
        total = max(sum(sizes), 1)
        done = 0

        def weigh(batch: list[_Window]) -> list[_Window]:
            nonlocal done
            self._weigh(batch)
            done += sum(window.piece.size for window in batch)
            progress(done / total / 2)
            return batch

        map_batches(weigh, windows, sizes)
        ranked = {id(one) for _, findings in found for one in _freshest(findings, self.limit)}
        for number, window in enumerate(windows, start=1):
            for finding in window.findings.values():
                finding["explanation"] |= self._senses(window, finding, in_context=id(finding) in ranked)
            progress((1 + number / len(windows)) / 2)

    def _windows(self, text: str, findings: list[Finding]) -> Iterator[_Window]:
        """Cut a text as the pipeline did, and keep the parts with a finding."""
        at = {finding["start"]: finding for finding in findings}
        processor = self.analyzer.metaphor_pipeline.processor
        for sentence in split_sentences(text):
            if any(word.start in at for word in sentence):
                for (read, keep), piece in processor.prepare_windows([word.text for word in sentence]):
                    if own := {
                        index - read.start: at[sentence[index].start]
                        for index in keep
                        if sentence[index].start in at
                    }:
                        yield _Window(piece, sentence[read.start : read.stop], own, text)

    @torch.inference_mode()
    def _weigh(self, windows: list[_Window]) -> None:
        """Give each finding what BasicMIP saw: the distance from the basic meaning, and the word's counts."""
        pipeline = self.analyzer.metaphor_pipeline
        inputs = pipeline.processor.collate([window.piece for window in windows])
        inputs = {name: tensor.to(pipeline.device) for name, tensor in inputs.items()}
        output = pipeline.runner(**inputs)
        distances = 1 - torch.cosine_similarity(
            output.word_vectors.float(), output.basic_vectors.float(), dim=-1
        )
        counts = pipeline.model.word_counts[inputs["word_rows"]]  # (batch, words, 2)
        for window, own_distances, own_counts in zip(
            windows, distances.tolist(), counts.tolist(), strict=True
        ):
            for index, finding in window.findings.items():
                literal, metaphorical = own_counts[index]
                finding["explanation"] = {
                    "distance": round(own_distances[index], 3),
                    "literal_uses": literal,
                    "metaphorical_uses": metaphorical,
                }

    def _senses(self, window: _Window, finding: Finding, *, in_context: bool) -> dict[str, Any]:
        none = {"basic_sense": None, "contextual_sense": None}
        if not has_content(finding):
            return none | {"reason": "WordNet has no senses for function words."}
        if self.wordnet is None:
            return none | {"reason": "There is no WordNet to take the senses from."}
        senses = _look_up(self.wordnet, normalize(finding["word"]).lower(), _WORDNET_POS[finding["pos"]])
        if not senses:
            return none | {"reason": "WordNet does not have this word in this part of speech."}
        # WordNet marks no sense as basic. The procedure prefers a concrete one; the commonest come first.
        basic = senses.pop(
            next((key for key in senses if int(key.split(":")[1]) in _CONCRETE_FILES), next(iter(senses)))
        )
        known = none | {"basic_sense": basic}
        if not senses:
            return known | {"reason": "WordNet has no other sense for this word."}
        if not in_context:
            return known | {"reason": "Past --explain-limit, so no contextual sense was chosen."}
        keys = list(senses)
        if len(keys) > 1:
            start, end = window.words[0].start, window.words[-1].end
            ranked = self.analyzer.gloss_pipeline.rank_senses(
                window.text[start:end], finding["start"] - start, finding["end"] - start
            )
            keys = [sense["sense_key"] for sense in ranked if sense["sense_key"] in senses]
        if not keys:
            return known | {"reason": "The gloss model ranked none of this word's other senses."}
        return known | {"contextual_sense": senses[keys[0]], "reason": None}


def _freshest(findings: list[Finding], limit: int) -> list[Finding]:
    return sorted(filter(has_content, findings), key=lambda finding: -finding["novelty"])[:limit]


def _look_up(wordnet: Any, word: str, pos: str) -> dict[str, dict[str, Any]]:
    """Describe a word's senses in one part of speech, by key and in WordNet's order."""
    senses = {}
    # Of NLTK's two look-ups, only the private one gives every base: "ground" is also the past of "grind".
    for base in wordnet._morphy(word, pos):
        for lemma in wordnet.lemmas(base, pos):
            examples = lemma.synset().examples()
            # A synset's examples may use any of its synonyms.
            example = next(
                (one for one in examples if base[:4] in one.lower()), examples[0] if examples else None
            )
            name = lemma.name().replace("_", " ")
            senses[lemma.key()] = {
                "lemma": name,
                "sense_key": lemma.key(),
                "gloss": lemma.synset().definition(),
                "example": example,
            }
    return senses
