"""Gives the model its vocabulary and its language model's head, and fits the ranking of paraphrases."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForMaskedLM

from tropes.core.hub_files import load_base_encoder
from tropes.core.layers import MASKED
from tropes.eval.meaning_corpora import Paraphrased
from tropes.eval.scoring.meanings import reciprocal_rank
from tropes.metaphor_senses.interpreter import Interpreter
from tropes.metaphor_senses.spans import place_of
from tropes.runtime.batching import pad
from tropes.text.document import Document
from tropes.text.function_words import FUNCTION_WORDS
from tropes.train.metaphor_senses.cache import in_chunks
from tropes.train.metaphor_senses.fitting import by_size, minimise, reset

_FOLDS = 4
_CLITICS = frozenset({"ca", "wo", "sha", "ai", "na", "ta"})

Case = tuple[Paraphrased, list[str], Tensor]
"""An item with its candidates and their features."""


def adopt_vocabulary(model: Any, encoder: str) -> None:
    """Keep the ordinary words that are one token, and as much of an encoder's masked-language head as scores them."""
    processor, head = model.processor, model.word_head
    index, tokenizer = processor.index, processor.tokenizer
    spellings = (tokenizer.convert_tokens_to_string([token]).strip() for token in tokenizer.get_vocab())
    plain = sorted({word for word in spellings if word.isascii() and word.isalpha() and word.islower()} - _CLITICS)
    words, token_ids = {}, []
    for word, tokens in zip(plain, processor.tokenize([f" {word}" for word in plain]), strict=True):
        if len(tokens) == 1 and (len(word) > 2 or word in (*FUNCTION_WORDS, "go")):
            bases = [base for base in index.bases(word) if not all(one.is_name for one in index.senses(*base))]
            if bases or word in FUNCTION_WORDS:
                words[word] = " ".join(map("/".join, bases))
                token_ids += tokens
    processor.lexicon = {"words": words, "token_ids": token_ids}
    model.config.vocabulary_words = len(words)

    whole = load_base_encoder(encoder, auto_class=AutoModelForMaskedLM)
    own = [one for name, one in whole.named_modules() if not name.startswith(whole.base_model_prefix)]
    dense, decoder = (one for one in own if isinstance(one, nn.Linear))
    head.dense.fill(dense.weight)
    head.norm.load_state_dict(next(one for one in own if isinstance(one, nn.LayerNorm)).state_dict())
    head.dense_bias, head.bias = dense.bias.detach().clone(), decoder.bias.detach()[token_ids]


def gather_cases(interpreter: Interpreter, items: Sequence[Paraphrased], cache: Path) -> list[Case]:
    """Find each item's candidates and their features, as the pipeline does."""
    places = (place_of(Document(item.text), item.start, item.end) for item in items)
    questions = [interpreter.ask(sentence, [(place, None)])[0] for sentence, place in places]
    readings, blanks = [one.reading for one in questions], [one.blank for one in questions]
    states = in_chunks(cache / "munch-senses", readings, lambda own: interpreter.read(own).numpy(), size=250)
    filled = in_chunks(cache / "munch-masks", blanks, lambda own: interpreter.fill(own).numpy(), size=250)
    guesses = interpreter.guess(questions, torch.from_numpy(filled).float())
    vocabulary, cases = interpreter.processor.vocabulary, []
    for item, question, state, own in zip(items, questions, torch.from_numpy(states).float(), guesses, strict=True):
        if numbers := vocabulary.propose(own, meaning := interpreter.understand(question, state)):
            features = torch.from_numpy(vocabulary.features(numbers, own, meaning))
            cases.append((item, [vocabulary.words[number] for number in numbers], features))
    return cases


def fit_paraphrases(model: Any, cases: Sequence[Case]) -> float:
    """Fit the ranking on all cases. Return the mean reciprocal rank of rankings that each left some texts out."""
    folds, ranks = [zlib.crc32(item.source.encode()) % _FOLDS for item, *_ in cases], []
    for fold in set(folds):
        _fit(model, [case for case, own in zip(cases, folds, strict=True) if own != fold])
        for item, words, features in (case for case, own in zip(cases, folds, strict=True) if own == fold):
            best = model.rank_paraphrases(features).argsort(descending=True)[: model.config.paraphrases]
            ranks.append(reciprocal_rank([words[number] for number in best], item.answers))
    _fit(model, cases)
    return fmean(ranks or [0])


def _fit(model: Any, cases: Sequence[Case]) -> None:
    answered = [([word in item.answers for word in words], features) for item, words, features in cases]
    answered = [one for one in answered if any(one[0])]
    batches = [
        (
            pad_sequence([answered[one][1] for one in group], batch_first=True),
            pad([answered[one][0] for one in group], -1),
        )
        for group in by_size([0] * len(answered), items=64)
    ]

    def loss(batch: tuple[Tensor, Tensor]) -> Tensor:
        features, labels = batch
        logits = model.rank_paraphrases(features, is_learning=True)
        chances = logits.masked_fill(labels < 0, MASKED).log_softmax(dim=1)
        is_answer = labels > 0
        any_answer = chances.masked_fill(~is_answer, MASKED).logsumexp(dim=1)
        return -(any_answer + (chances * is_answer).sum(dim=1) / is_answer.sum(dim=1)).mean()

    layers = nn.ModuleList([model.paraphrase_linear, model.paraphrase_network])
    reset(layers)
    minimise(loss, layers.parameters(), batches, epochs=15, rate=0.01, decay=0.1)
