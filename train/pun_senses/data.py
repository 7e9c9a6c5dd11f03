"""What the pun-gloss classifier learns from: SemCor's plain word senses, and puns."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from tropes.eval.labelled.puns import read_labelled_puns
from tropes.eval.labelled.sources import is_own_data
from tropes.eval.semcor import TaggedSentence
from tropes.eval.semeval import KINDS, read_semeval
from tropes.lexicon.wordnet import load_wordnet
from tropes.pun_senses.candidates import SenseInventory
from tropes.pun_senses.configuration import FIRST_MEANING, SECOND_MEANING
from tropes.pun_senses.evidence import Evidence
from tropes.pun_senses.memory import recall, remembered_facts
from tropes.pun_senses.processing import Pair
from tropes.pun_text import find_unit, join_items, read_units
from tropes.train.pun.data import row_span

_USES_OF_A_SENSE = 2
_WRONG_SENSES = 3
_SEMCOR_CONTEXT = 8


@dataclass(frozen=True)
class GlossData:
    """The `data` section of a pun-gloss recipe. `docs/training.md` explains each key."""

    folds: int = 10
    unseen_folds: int = 3
    kind: str = ""
    semcor_words: int = 7000
    written_puns: int = 0
    sense_model: str = ""
    semcor_batch_tokens: int = 1500
    matcher: str = "sentence-transformers/all-MiniLM-L6-v2"
    language_model: str = "FacebookAI/roberta-base"


class Example(NamedTuple):
    """A text's pairs with their labels, and for a pun the model's other arguments, unbatched."""

    pairs: list[Pair]
    labels: list[int]
    evidence: dict[str, Tensor]

    @property
    def size(self) -> int:
        return sum(len(pair.input_ids) for pair in self.pairs)


class ExplainedPun(NamedTuple):
    """A training pun: its evidence, its two meanings' sense keys, and the cross-encoder's logits if it is frozen."""

    text: str
    evidence: Evidence
    senses: Sequence[Sequence[str]]
    logits: Tensor | None


def read_rows(data: Path, settings: GlossData) -> list[Any]:
    """Read the puns of SemEval or of a user's own labels, each with an `id`, a `text`, a span and `senses`."""
    if is_own_data(data):
        rows: list[Any] = [
            {**row, "id": str(number)}
            for number, row in enumerate(read_labelled_puns(data, with_senses=True))
            if row["end"]
        ]
        wordnet = load_wordnet()
        for row in rows:
            for key in chain.from_iterable(row["senses"]):
                if key not in {lemma.key() for lemma in wordnet.lemmas(key.partition("%")[0])}:
                    raise ValueError(f"{data}: WordNet has no sense {key!r}, given for {row['text'][:60]!r}.")
        return rows
    if settings.kind not in ("", *KINDS):
        raise ValueError(
            f"The recipe's data.kind must be {' or '.join(KINDS)}, or empty for both, not {settings.kind!r}."
        )
    puns = [row for row in read_semeval(data)["interpretation"] if settings.kind in ("", row["kind"])]
    return [{**row, **dict(zip(("text", "start", "end"), row_span(row), strict=True))} for row in puns]


def semcor_examples(
    processor: Any, inventory: SenseInventory, sentences: Sequence[TaggedSentence], *, count: int
) -> list[Example]:
    """Sample tagged words, each with its own sense and a few wrong ones.

    No sense comes up more than twice: the encoder is to learn what fits, and the head knows what is common.
    """
    rng = random.Random(0)
    uses = [(sentence, place) for sentence in sentences for place, key in enumerate(sentence.sense_keys) if key]
    rng.shuffle(uses)
    taken: Counter[str] = Counter()
    examples: list[Example] = []
    for sentence, place in uses:
        key = sentence.sense_keys[place]
        if len(examples) == count:
            break
        if taken[key] == _USES_OF_A_SENSE:
            continue
        taken[key] += 1
        first = max(place - _SEMCOR_CONTEXT, 0)
        text, starts = join_items(sentence.words[first : place + _SEMCOR_CONTEXT])
        units = read_units(text)
        index = find_unit(units, starts[place - first], starts[place - first] + len(sentence.words[place]))
        senses = inventory.senses(units, index) if index is not None else []
        right, wrong = [one for one in senses if one.key == key], [one for one in senses if one.key != key]
        if right and len(wrong) > 1:
            chosen = right + rng.sample(wrong, min(len(wrong), _WRONG_SENSES))
            examples.append(
                Example(processor.pairs(units, index, chosen), [FIRST_MEANING] + [0] * (len(chosen) - 1), {})
            )
    return examples


def pun_examples(processor: Any, puns: Sequence[ExplainedPun]) -> list[Example]:
    """Add the puns to the processor's memory, and return them as examples that recall every pun but their own."""
    own: dict[str, Counter[str]] = {}
    for pun in puns:  # A text that the corpus repeats counts as one.
        own[pun.text] = own.get(pun.text, Counter()) | remembered_facts(pun.evidence.word, pun.senses)
    memory = Counter(processor.lexicon)
    for facts in own.values():
        memory.update(facts)
    processor.lexicon = dict(sorted(memory.items()))
    examples = []
    for text, evidence, (first, second), logits in puns:
        keys = [candidate.key for candidate in evidence.candidates]
        recalled, pairs_recalled = recall(memory, evidence.word, keys, without=own[text])
        # A label can name only WordNet's senses, so it says nothing against an idiom or a function word.
        is_listed = torch.tensor([candidate.entry.is_listed for candidate in evidence.candidates])
        tensors = {
            "features": torch.cat([evidence.features, recalled], dim=-1),
            "pair_features": torch.cat([evidence.pair_features, pairs_recalled], dim=-1),
            "pair_mask": evidence.pair_mask & is_listed[:, None] & is_listed,
        }
        labels = [FIRST_MEANING * (key in first) + SECOND_MEANING * (key in second) for key in keys]
        examples.append(Example(evidence.pairs, labels, tensors if logits is None else tensors | {"logits": logits}))
    return examples
