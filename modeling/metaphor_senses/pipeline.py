"""`pipeline("metaphor-interpretation")`."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import torch

from ..core.pipeline import Options, Progress, TropesPipeline
from ..lexicon.sense_index import Sense
from ..lexicon.wordnet import WordNetNotFoundError, definition, load_wordnet, synset_of
from ..metaphor.pipeline import MetaphorPipeline
from ..text.document import Document
from ..text.findings import STRIKING, Explanation, Json, Metaphor, WordSense, once_a_unit
from ..text.function_words import is_content_word
from ..text.words import normalize
from .candidates import word_senses
from .configuration import DETECTOR
from .contrast import SensePair, basic_alone, contrast, likeliest_entry, read_family
from .function_words import function_word_reason
from .interpreter import Interpreter, Question
from .paraphrases import Meaning
from .spans import LiteralUse, named_finding, place_of, read_input

_POS_LETTERS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


class _Piece(NamedTuple):
    """Findings of one sentence, each of which stands for its unit, and what is asked of each."""

    findings: list[Metaphor]
    questions: list[Question]

    @property
    def size(self) -> int:
        return sum(map(len, self.questions[0].reading.tokens))


class MetaphorInterpretationPipeline(TropesPipeline):
    """Says what a metaphor means: its domains, literal paraphrases, and its contextual and basic senses.

    An input is `{"text", "word"}` or `{"text", "start", "end"}`, whose word is explained even if it is literal. A bare
    text gives a list, with a result for each of its metaphors. `docs/meanings.md` explains a result's keys.

    Args:
        model: A `MetaphorSensesForInterpretation`.
        wordnet: A folder that holds WordNet, for definitions. By default one is looked for, and else downloaded.
            Without any, a sense's `gloss` is made of its synonyms and its hypernym.

    Options:
        threshold: The score from which a word is taken for a metaphor. The default is the detector's.
    """

    model_type = "metaphor-senses"
    task_name = "metaphor-interpretation"
    options = ("threshold",)

    def __init__(self, model: Any, *, wordnet: str | Path | None = None, **options: Any) -> None:
        super().__init__(model, **options)
        self.wordnet = wordnet

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(self.runner)

    @cached_property
    def detector(self) -> MetaphorPipeline:
        """The pipeline of the BasicBERT that the model holds."""
        if DETECTOR not in self.model.config.parts:
            raise ValueError("This model was loaded without its detector, so it only annotates documents.")
        detector = MetaphorPipeline(self.model.get_submodule(DETECTOR), device=self.device, dtype=self.model.dtype)
        detector.runner = self.runner.get_submodule(DETECTOR)
        return detector

    @cached_property
    def wordnet_reader(self) -> Any:
        """WordNet, or `None` if there is none to be had."""
        try:
            return load_wordnet(self.wordnet)
        except WordNetNotFoundError:
            if self.wordnet:
                raise
            return None

    def explain(
        self, documents: Sequence[Document], *, limit: int | None = None, progress: Progress | None = None
    ) -> None:
        """Give every metaphor that documents have already its `explanation`. Of a function word it gives only a reason.

        Args:
            documents: As any metaphor model has annotated them.
            limit: How many of a document's metaphors to read in their sentences, the most salient or else the
                freshest first. The others are given only their word's basic sense.
            progress: Is told the share that is done.
        """
        parts = []
        for document in documents:
            counted = [one for one in once_a_unit(document.metaphors) if one.has_content or one.unit]
            counted.sort(key=lambda one: (-(one.salience or 0), -(one.novelty or 0)))
            parts.append(_with_metaphors(document, sorted(counted[:limit], key=lambda one: one.start)))
            for one in counted[len(parts[-1].metaphors) :]:
                reason = "Past --explain-limit, so no contextual sense was chosen."
                one.explanation = Explanation(self._describe(self._basic_alone(one)), reason=reason)
        self.annotate(parts, progress=progress)
        for document in documents:
            _share_within_units(document.metaphors)
            for one in document.metaphors:
                one.explanation = one.explanation or Explanation(reason=function_word_reason(one.word))

    def postprocess(self, document: Document, **options: Any) -> list[Json]:
        has_domains = bool(getattr(self.detector.model.config, "source_domains", None))
        return [
            {"word": one.word, "start": one.start, "end": one.end, "lemma": one.lemma, "score": one.score}
            | {"unit": one.unit and asdict(one.unit)}
            | {"source_domains": [own._asdict() for own in one.source_domains] if has_domains else None}
            | {"target_domain": one.target_domain}
            | asdict(one.explanation or Explanation())
            for one in document.metaphors
        ]

    def _result_shape(self, options: Options) -> object:
        sense = {"lemma": str, "sense_key": str, "gloss": str, "example": str, "tagged_uses": int}
        shape: dict[str, object] = {"word": str, "start": int, "end": int, "lemma": str, "score": float}
        shape |= {"unit": {"kind": str, "lemma": str, "start": int, "end": int}}
        shape |= {"source_domains": [{"domain": str, "score": float}], "target_domain": str}
        shape |= {"basic_sense": sense, "contextual_sense": sense, "reason": str}
        return shape | {"paraphrases": [{"word": str, "score": float}]}

    def _is_one_input(self, inputs: Any, options: Options) -> bool:
        return isinstance(inputs, str | Mapping)

    def _answer(
        self, inputs: Sequence[Any], options: Options, batch_size: int | None, progress: Progress | None
    ) -> list[Any]:
        asked = [read_input(one) for one in inputs]
        found = {text: Document(text) for text, _ in asked}  # Many words of one text cost one detection.
        for text, span in asked:
            if span:
                place_of(found[text], *span)  # A mistake is named before the work is done.
        tell = progress or (lambda share: None)
        self.detector._run(list(found.values()), options, batch_size, lambda share: tell(share / 3))
        documents = [
            _with_metaphors(found[text], [named_finding(found[text], *span)]) if span else found[text]
            for text, span in asked
        ]
        self._run(
            list({id(one): one for one in documents}.values()),
            options,
            batch_size,
            lambda share: tell((1 + 2 * share) / 3),
        )
        results = [self.postprocess(document) for document in documents]
        return [own[0] if span else own for own, (_, span) in zip(results, asked, strict=True)]

    def _cut(self, document: Document) -> list[_Piece]:
        placed = [
            (one, *place_of(document, (one.unit or one).start, (one.unit or one).end, one.unit))
            for one in once_a_unit(document.metaphors)
        ]
        pieces = []
        for _, group in groupby(placed, key=lambda one: id(one[1])):
            findings, sentences, places = map(list, zip(*group, strict=True))
            asked = [(place, one.unit) for place, one in zip(places, findings, strict=True)]
            pairs = zip(findings, self.interpreter.ask(sentences[0], asked), strict=True)
            for _, same in groupby(pairs, key=lambda pair: id(pair[1].reading.tokens)):
                pieces.append(_Piece(*map(list, zip(*same, strict=True))))
        return pieces

    def _forward(self, pieces: list[_Piece]) -> Iterable[list[Explanation]]:
        interpreter = self.interpreter
        findings = [one for piece in pieces for one in piece.findings]
        questions = [question for piece in pieces for question in piece.questions]
        states = interpreter.read([question.reading for question in questions])
        filled = interpreter.fill([question.blank for question in questions])
        guesses = interpreter.guess(questions, filled)

        def explain(finding: Metaphor, question: Question, state: torch.Tensor) -> Explanation:
            meaning = interpreter.understand(question, state)
            contextual, basic, reason = self._choose_senses(finding, meaning)
            paraphrases = [
                replace(one, word=_in_case_of(finding.word, one.word))
                for one in interpreter.paraphrase(meaning, next(guesses))
            ]
            return Explanation(self._describe(basic), self._describe(contextual), reason, paraphrases)

        explanations = map(explain, findings, questions, states)
        return [list(islice(explanations, len(piece.findings))) for piece in pieces]

    def _add_findings(
        self, document: Document, pieces: list[_Piece], results: list[list[Explanation]], options: Options
    ) -> None:
        for piece, explanations in zip(pieces, results, strict=True):
            for finding, explanation in zip(piece.findings, explanations, strict=True):
                finding.explanation = explanation
        _share_within_units(document.metaphors)

    def _choose_senses(self, finding: Metaphor, meaning: Meaning) -> SensePair:
        is_phrase, is_literal = len(meaning.words) > 1, isinstance(finding, LiteralUse)
        if not is_phrase and finding.pos not in (*_POS_LETTERS, "PROPN", None) and not is_content_word(finding.word):
            return SensePair(None, None, function_word_reason(finding.word))
        pair = SensePair(None, None, f"WordNet does not have this {'phrase' if is_phrase else 'word'}.")
        if meaning.senses:
            senses, chances = likeliest_entry(meaning.senses, meaning.chances)
            use = "image" if (finding.salience or 0) >= STRIKING else "worn"
            use = "literal" if is_literal else "direct" if finding.kind == "direct" else use
            family = read_family(self.runner, senses)
            pair = contrast(family, chances, use=use, least=self.model.config.basic_threshold)
            if is_phrase and not pair.contextual:  # WordNet lists a phrase for the sake of its figurative sense.
                pair = SensePair(senses[int(chances.argmax())], None, "The phrase has no more basic sense.")
        basic = self._basic_alone(finding) if is_phrase and not (is_literal or pair.basic) else None
        if basic and not (pair.contextual and pair.contextual.synset == basic.synset):
            return SensePair(pair.contextual, basic, None if pair.contextual else pair.reason)
        return pair

    def _basic_alone(self, finding: Metaphor) -> Sense | None:
        senses = word_senses(self.processor.index, normalize(finding.word).lower()) if finding.has_content else []
        in_pos = [one for one in senses if one.pos == _POS_LETTERS.get(finding.pos or "")]
        return basic_alone(self.runner, in_pos or senses)

    def _describe(self, sense: Sense | None) -> WordSense | None:
        if sense is None:
            return None
        if not (synset := self.wordnet_reader and synset_of(self.wordnet_reader, sense.key)):
            return WordSense(sense.lemma, sense.key, self.processor.index.label(sense), None, sense.uses)
        examples = synset.examples()
        own = (one for one in examples if sense.lemma[:4].lower() in one.lower())  # Others use one of its synonyms.
        return WordSense(sense.lemma, sense.key, definition(synset), next(own, next(iter(examples), None)), sense.uses)


def _with_metaphors(document: Document, metaphors: list[Metaphor]) -> Document:
    """Return a document that has other metaphors, and shares its sentences."""
    document.sentences  # noqa: B018 - Split before the copy, or each would split again.
    other = copy.copy(document)
    other.metaphors = metaphors
    return other


def _share_within_units(metaphors: Sequence[Metaphor]) -> None:
    shared = {one.unit: one.explanation for one in once_a_unit(metaphors) if one.unit}
    for one in metaphors:
        one.explanation = shared[one.unit] if one.unit else one.explanation


def _in_case_of(written: str, word: str) -> str:
    if len(written) > 1 and written.isupper():
        return word.upper()
    return word.capitalize() if written[0].isupper() else word
