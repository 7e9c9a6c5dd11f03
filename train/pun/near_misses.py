"""Near misses: puns with the pun word replaced, which keep a joke's shape and lose its point."""

import random
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import cycle
from typing import Any

import torch
from transformers import AutoModelForMaskedLM

from tropes.core.hub_files import load_base_tokenizer, quiet_loading
from tropes.core.processing import TropesProcessor
from tropes.lexicon.inflection import stem
from tropes.lexicon.phonemes import dictionary
from tropes.lexicon.sounds import SoundIndex
from tropes.pun_text import Unit, spell_units
from tropes.runtime.batching import map_batches
from tropes.runtime.devices import has_fast_bf16
from tropes.runtime.tuned_encoder import tune_encoder, with_modules
from tropes.text.function_words import is_content_word

_PROPOSALS = 40
_CHOSEN_AMONG = 3
_ALIKE = 0.6
_AUDIBLE = 1.0
"""A word that sounds nearer than this to the pun word may be the same pun again."""


def propose_replacements(
    puns: Sequence[tuple[Sequence[Unit], int]], *, language_model: str, device: torch.device
) -> list[str]:
    """Return a plain word that fits in each pun word's place, or an empty string where there is none.

    A masked language model proposes them, because a random word would be as surprising as a pun on sound
    is. It has seen no labels, so a near miss can stay in its source's fold.
    """
    processor = TropesProcessor(load_base_tokenizer(language_model))
    mask = processor.tokenizer.mask_token_id
    with quiet_loading():
        model = AutoModelForMaskedLM.from_pretrained(language_model)
    if device.type == "cpu":
        model = with_modules(model, **{model.base_model_prefix: tune_encoder(model.base_model, processor.tokenizer)})
    else:
        model.to(device, torch.bfloat16 if has_fast_bf16(device) else torch.float32)
    masked = [processor.tokenize(spell_units(units)) for units, _ in puns]
    for tokens, (_, index) in zip(masked, puns, strict=True):
        tokens[index] = (mask,)

    @torch.no_grad()
    def run(batch: list) -> list[list[int]]:
        inputs = processor.collate_tokens(batch)
        input_ids = inputs["input_ids"].to(device)
        # The vocabulary's product is a third of the work, and is wanted at the masks alone.
        with model.get_output_embeddings().register_forward_pre_hook(lambda _, given: given[0][input_ids == mask]):
            logits = model(input_ids=input_ids, attention_mask=inputs["attention_mask"].to(device)).logits
        return logits.topk(min(_PROPOSALS, logits.shape[-1])).indices.tolist()

    rng = random.Random(0)
    replacements = []
    for (units, index), ids in zip(puns, map_batches(run, masked, [sum(map(len, one)) for one in masked]), strict=True):
        words = [processor.tokenizer.decode([token]).strip().lower() for token in ids]
        plain = [word for word in words if _is_plain(word, units, units[index].key)][:_CHOSEN_AMONG]
        replacements.append(rng.choice(plain) if plain else "")
    return replacements


def swap_words(puns: Sequence[tuple[Sequence[Unit], int]], *, wordnet: Any) -> list[str]:
    """Return by turns a synonym, a sound-alike and a random word for the pun words, or else an empty string.

    They teach that an odd word is not yet a pun. The last two are other texts' pun words, so that no word gives
    the label away.
    """
    words = sorted({units[index].key for units, index in puns if units[index].key in dictionary()})
    sounds, rng = SoundIndex(words), random.Random(0)

    def synonyms(word: str) -> list[str]:
        return [name for lemma in wordnet.lemmas(word)[:2] for name in lemma.synset().lemma_names()]

    def sound_alikes(word: str) -> list[str]:
        return [one.word for one in sounds.nearest(word, count=8, max_cost=3) if one.distance >= _AUDIBLE]

    def with_its_ending(word: str) -> list[str]:
        return [other for other in words if other[-2:] == word[-2:]]

    swaps = []
    for (units, index), propose in zip(puns, cycle([synonyms, sound_alikes, with_its_ending])):
        pun = units[index].key
        likeness = 0.9 if propose is sound_alikes else _ALIKE
        plain = [word for word in propose(pun) if _is_plain(word, units, pun, likeness=likeness)]
        swaps.append(rng.choice(plain) if plain else "")
    return swaps


def _is_plain(word: str, units: Sequence[Unit], pun: str, *, likeness: float = _ALIKE) -> bool:
    # A word spelt like the pun word is often the pun again, or the hidden word with the pun still audible.
    return (
        len(word) > 2
        and word in dictionary()
        and is_content_word(word)
        and stem(word) not in {stem(unit.key) for unit in units}
        and SequenceMatcher(None, word, pun).ratio() < likeness
    )
