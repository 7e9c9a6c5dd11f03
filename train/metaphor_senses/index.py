"""Builds the sense index from WordNet."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tropes.core.hub_files import load_base_encoder, load_base_tokenizer
from tropes.lexicon.sense_index import POS_LETTERS, SenseIndex, Tables, as_lines
from tropes.lexicon.two_bits import pack
from tropes.lexicon.wordnet import definition
from tropes.runtime.batching import map_batches, pad
from tropes.runtime.tuned_encoder import tune_encoder
from tropes.train.metaphor_senses.cache import in_chunks

_GLOSS_TOKENS = 26
_NAMED_WORDS = 3
_LIVING_THINGS = ("05", "20")


def kept_synsets(wordnet: Any) -> list[Any]:
    """Return all synsets but those that only specialists name: taxa, and names of several words."""

    def is_usual(lemma: Any) -> bool:
        name, is_living = lemma.name(), lemma.key().split(":")[1] in _LIVING_THINGS
        return ("_" not in name and name.islower()) if is_living else ("_" not in name or name.islower())

    return [one for one in wordnet.all_synsets() if any(map(is_usual, one.lemmas()))]


def embed_glosses(synsets: Sequence[Any], encoder_name: str, cache: Path) -> np.ndarray:
    """Return a sentence encoder's unit vector for the first words and the definition of each synset."""
    tokenizer = load_base_tokenizer(encoder_name)
    encoder = tune_encoder(load_base_encoder(encoder_name), tokenizer)

    @torch.inference_mode()
    def run(rows: list[list[int]]) -> torch.Tensor:
        mask = pad([[1] * len(row) for row in rows])
        hidden = encoder(input_ids=pad(rows, tokenizer.pad_token_id), attention_mask=mask).last_hidden_state
        return torch.nn.functional.normalize((hidden.float() * mask[..., None]).sum(dim=1))

    def embed(glosses: Sequence[tuple[str, str]]) -> np.ndarray:
        texts = [f"{words}: {meaning}" for words, meaning in glosses]
        rows = tokenizer(texts, truncation=True, max_length=_GLOSS_TOKENS)["input_ids"]
        return torch.stack(map_batches(run, rows, list(map(len, rows)))).numpy()

    glosses = [(", ".join(one.lemma_names()[:_NAMED_WORDS]).replace("_", " "), definition(one)) for one in synsets]
    return in_chunks(cache, glosses, embed, size=4000).astype(np.float32)


def build_index(wordnet: Any, synsets: Sequence[Any], embeddings: np.ndarray, *, width: int) -> SenseIndex:
    """Make the index of some synsets, whose embeddings are cut down to their `width` principal components."""
    numbers = {one.name(): number for number, one in enumerate(synsets)}
    senses = {
        lemma.key(): (lemma, place) for one in synsets for place, lemma in reversed(list(enumerate(one.lemmas())))
    }

    def order(key: str) -> tuple[str, int, int]:
        name, _, rest = key.partition("%")
        offsets = wordnet._lemma_pos_offset_map[name][pos := POS_LETTERS[rest[0]]]
        return name, "nvar".index(pos), offsets.index(senses[key][0].synset().offset())

    keys = sorted(senses, key=order)
    lemmas = [senses[key][0] for key in keys]
    opposites = {(one.synset().name(), other.synset().name()) for one in lemmas for other in one.antonyms()}
    irregular = [
        (form, pos, lemma) for pos in "nvar" for form, own in wordnet._exception_map[pos].items() for lemma in own
    ]
    centre = embeddings.mean(axis=0)
    axes = np.linalg.eigh(np.cov(embeddings, rowvar=False))[1][:, : -width - 1 : -1].astype(np.float32)
    vectors, scales = pack((embeddings - centre) @ axes)
    tables = Tables(
        keys=as_lines(keys),
        spellings=as_lines(["" if one.name() == one.name().lower() else one.name() for one in lemmas]),
        uses=np.array([wordnet.tag_counts.get(key, 0) for key in keys], dtype=np.uint16),
        synsets=np.array([numbers[one.synset().name()] for one in lemmas], dtype=np.int32),
        places=np.array([senses[key][1] for key in keys], dtype=np.uint8),
        hypernyms=np.array([_broader(one, numbers) for one in synsets], dtype=np.int32),
        vectors=vectors,
        scales=scales,
        projection=np.vstack([axes, -centre @ axes]).astype(np.float16),
        antonyms=np.array(
            sorted((numbers[one], numbers[other]) for one, other in opposites if other in numbers), dtype=np.int32
        ).reshape(-1, 2),
        irregular=as_lines([" ".join(one) for one in sorted(irregular)]),
    )
    return SenseIndex(tables)


def _broader(synset: Any, numbers: dict[str, int]) -> int:
    """The nearest hypernym that is kept. Adjectives and adverbs have none, so take what they resemble or come from."""
    above = sorted(synset.hypernyms() or synset.instance_hypernyms())
    if above:
        return numbers[above[0].name()] if above[0].name() in numbers else _broader(above[0], numbers)
    sources = [source.synset() for lemma in synset.lemmas() for source in sorted(lemma.pertainyms())]
    uses = synset._wordnet_corpus_reader.tag_counts
    similar = sorted(synset.similar_tos(), key=lambda one: (-uses.get(one.lemmas()[0].key(), 0), one.name()))
    return next((numbers[one.name()] for one in [*similar, *sources] if one.name() in numbers), -1)
