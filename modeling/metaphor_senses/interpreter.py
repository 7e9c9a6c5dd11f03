"""The steps from a word in its sentence to its senses and paraphrases. Training goes through the same ones."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..core.layers import pool_words
from ..core.sense_head import Context
from ..lexicon.sense_index import Sense
from ..runtime.batching import map_batches, pad
from ..text.findings import Paraphrase, Unit
from ..text.words import Word
from .candidates import phrase_senses
from .paraphrases import Guesses, Meaning
from .processing import Blank, Reading
from .spans import Place

_WORDS_AT_ONCE = 128


class Question(NamedTuple):
    """A word or phrase, recased, with the senses that it may have and the encoder's two inputs for it."""

    words: list[str]
    senses: list[Sense]
    reading: Reading
    blank: Blank


class Interpreter:
    """Runs a `MetaphorSensesForInterpretation`, tuned or not. What it says of one word never depends on another."""

    def __init__(self, model: Any) -> None:
        self.model, self.processor = model, model.processor

    def ask(self, sentence: Sequence[Word], asked: Sequence[tuple[Place, Unit | None]]) -> list[Question]:
        """Prepare some words of a sentence. A unit is looked up by its lemma, if WordNet has that."""
        processor = self.processor
        tokens = processor.spell(words := processor.recase([word.text for word in sentence]))
        questions = []
        for (place, unit), reading in zip(asked, processor.read(tokens, [place for place, _ in asked]), strict=True):
            own = [words[number] for number in place]
            senses = (phrase_senses(processor.index, unit.lemma.split()) if unit else []) or processor.senses(own)
            questions.append(Question(own, senses, reading, processor.blank(tokens, place)))
        return questions

    def read(self, readings: Sequence[Reading]) -> Tensor:
        """Return the `(words, width)` states from which senses are chosen. A window is encoded once."""
        places: dict[Any, list[Place]] = {}
        for reading in readings:
            places.setdefault(reading.tokens, []).append(reading.places)

        def run(batch: list[Any]) -> list[Any]:
            inputs = {name: one.to(self.model.device) for name, one in self.processor.collate_tokens(batch).items()}
            hidden = self.model.sense_states(inputs["input_ids"], inputs["attention_mask"])
            masks = (
                torch.stack([mask[list(place)].any(dim=0) for place in places[window]])
                for window, mask in zip(batch, inputs["word_mask"], strict=True)
            )
            return [iter(pool_words(own, mask)) for own, mask in zip(hidden, masks, strict=True)]

        sizes = [2 + sum(map(len, window)) for window in places]
        states = dict(zip(places, map_batches(run, list(places), sizes), strict=True))
        return torch.stack([next(states[reading.tokens]) for reading in readings])

    def fill(self, blanks: Sequence[Blank]) -> Tensor:
        """Return the encoder's last states at each mask and at its word, `(blanks, 2, width)`."""

        def run(batch: list[Blank]) -> Tensor:
            input_ids = pad([blank.input_ids for blank in batch], self.processor.tokenizer.pad_token_id)
            mask = pad([[1] * len(blank.input_ids) for blank in batch])
            device = self.model.device
            hidden = self.model.encoder(input_ids=input_ids.to(device), attention_mask=mask.to(device))
            positions = torch.tensor([(blank.mask, blank.word) for blank in batch])
            return hidden.last_hidden_state[torch.arange(len(batch))[:, None], positions]

        return torch.stack(map_batches(run, blanks, [len(blank.input_ids) for blank in blanks]))

    def understand(self, question: Question, state: Tensor) -> Meaning:
        """Weigh a word's senses, given its state from `read`."""
        head, device = self.model.sense_head, self.model.device
        context: Context = head.context(state[None])
        chances = np.zeros(0)
        if question.senses:
            inputs = {name: one.to(device) for name, one in self.processor.collate_senses([question.senses]).items()}
            chances = head(context, **inputs)[0].double().softmax(dim=0).cpu().numpy()

        def judge(*columns: np.ndarray) -> np.ndarray:
            vectors, synsets, fields = (torch.from_numpy(column).to(device) for column in columns)
            usage, counts = head.recall(synsets)
            fits = [vectors @ context.gloss[0].float(), usage @ context.usage[0] * (counts > 0)]
            return torch.stack([*fits, self.model.basic_head.concreteness(vectors, fields)], dim=-1).cpu().numpy()

        return Meaning([word.lower() for word in question.words], question.senses, chances, judge)

    def guess(self, questions: Sequence[Question], states: Tensor) -> Iterator[Guesses]:
        """Turn the states from `fill` into the language model's view of the vocabulary, a few words at a time."""
        embeddings, centre, lengths = self._embeddings
        tokens = self.processor.tokenize([f" {question.words[0].lower()}" for question in questions])
        is_whole = [len(own) == len(question.words) == 1 for own, question in zip(tokens, questions, strict=True)]
        words = F.normalize(self.model.get_input_embeddings().weight[[one[0] for one in tokens]].float() - centre)
        words *= torch.tensor(is_whole).to(words)[:, None]
        for own, filled in zip(words.split(_WORDS_AT_ONCE), states.split(_WORDS_AT_ONCE), strict=True):
            likeness = (own @ embeddings.float().T - (own @ centre)[:, None]) / lengths
            rows = torch.cat([self.model.word_head(filled, embeddings), likeness[:, None]], dim=1)
            yield from (Guesses(*one) for one in rows.cpu().numpy())

    def paraphrase(self, meaning: Meaning, guesses: Guesses) -> list[Paraphrase]:
        """Return the best paraphrases, no two of them forms of one lemma. A score is a share of all candidates."""
        vocabulary, config = self.processor.vocabulary, self.model.config
        if not (numbers := vocabulary.propose(guesses, meaning)):
            return []
        features = torch.from_numpy(vocabulary.features(numbers, guesses, meaning)).to(self.model.device)
        scores, order = self.model.rank_paraphrases(features).softmax(dim=0).sort(descending=True, stable=True)
        chosen, met = [], set[str]()
        for score, place in zip(scores.tolist(), order.tolist(), strict=True):
            word = vocabulary.words[numbers[place]]
            if met.isdisjoint(lemmas := vocabulary.lemmas(word)):
                chosen.append(Paraphrase(word, score))
                met |= lemmas
        return chosen[: config.paraphrases]

    @cached_property
    def _embeddings(self) -> tuple[Tensor, Tensor, Tensor]:
        """The vocabulary's embeddings, their mean, and how far each lies from it."""
        embeddings = self.model.get_input_embeddings().weight.detach()[self.processor.vocabulary.token_ids]
        centre = embeddings.float().mean(dim=0)
        return embeddings, centre, (embeddings - centre).norm(dim=1).clamp(min=1e-9)
