"""How well each sense suits the sentence, were its word written there."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..core.layers import pool_words
from ..core.sense_head import collate_senses
from ..lexicon.sense_index import Sense
from ..pun_text import Unit, spell_units
from .candidates import Candidate

READING_FEATURES = 5
_WORD_TOKENS = 8


def read_senses(model: Any, units: Sequence[Unit], index: int, candidates: Sequence[Candidate]) -> Tensor:
    """Return `(candidates, READING_FEATURES)` by the model's `sense_head`. A sense that the index lacks has zeros."""
    head, senses, processor = model.sense_head, model.processor.index, model.processor.companions["language_model"]
    features, by_word = torch.zeros(len(candidates), READING_FEATURES), defaultdict[str, dict[int, Sense]](dict)
    for number, candidate in enumerate(candidates):
        if sense := senses.find(candidate.key):
            by_word[candidate.word][number] = sense
    if not by_word:
        return features
    pieces = spell_units(units)
    texts = [processor.tokenize([*pieces[:index], f" {word}", *pieces[index + 1 :]]) for word in by_word]
    inputs = processor.collate_tokens([[own[:_WORD_TOKENS] for own in text] for text in texts])
    inputs |= collate_senses(senses, [list(own.values()) for own in by_word.values()])
    inputs = {name: one.to(model.device) for name, one in inputs.items()}

    hidden = head.states(model.language_model.base_model, inputs["input_ids"], inputs["attention_mask"])
    context = head.context(pool_words(hidden, inputs["word_mask"][:, index, None])[:, 0])
    evidence = head.evidence(context, head.recall(inputs["synsets"]), inputs)
    chances = head.weigh(evidence, inputs["candidate_mask"]).float().log_softmax(dim=-1)[..., None]
    columns = torch.cat([evidence[..., :3].float() / 2, chances.clamp(min=-10) / 3 + 1, 2 * chances.exp()], dim=-1)
    features[[number for own in by_word.values() for number in own]] = columns[inputs["candidate_mask"]].cpu()
    return features
