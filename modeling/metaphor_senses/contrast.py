"""Sets the sense that a metaphor has beside the more basic one that it draws on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..lexicon.sense_index import Sense
from ..runtime.batching import pad
from .candidates import source_senses
from .heads import SOURCE
from .paraphrases import prior

_RIVAL_CHANCE = 0.2
"""From this chance, a figurative sense of a marked word is preferred to a likelier plain one."""
_FAINT_CHANCE, _KNOWN, _MOST = 0.05, 0.8, 0.6
"""From the first, so is one that is known to be figurative and has most of the chance of all that are."""
_SOLID = 1.0
_TANGIBLE, _CLEAR_GAIN = 0.3, 0.5
_LEAST_CONCRETENESS = -0.3
_LEAST_GAIN = 0.1


class SensePair(NamedTuple):
    """A word's two senses, and the `reason` if one is missing."""

    contextual: Sense | None
    basic: Sense | None
    reason: str | None = None


class Family(NamedTuple):
    """A word's senses with all that they may draw on, as the model's basic head judges them.

    Attributes:
        senses: The word's own come first.
        figurative: The chance that each is a metaphor.
        sources: For each, the chance of every other being the one that it draws on.
        concreteness: Of each, about 0 between the abstract and the concrete.
        is_source: Whether training had it as the source of a metaphor.
    """

    senses: list[Sense]
    figurative: np.ndarray
    sources: np.ndarray
    concreteness: np.ndarray
    is_source: np.ndarray

    def source_of(self, number: int) -> int:
        """Return the sense that one draws on: a plain one of its own part of speech, if that is concrete enough."""
        best, own = int(self.sources[number].argmax()), self.senses[number]
        is_kin = np.array([one.pos == own.pos and one.synset != own.synset for one in self.senses])
        is_kin &= (self.figurative < 0.5) & (self.concreteness > self.concreteness[number] + _CLEAR_GAIN)
        return (
            int((self.sources[number] * is_kin).argmax()) if is_kin.any() and self.senses[best].pos != own.pos else best
        )

    def basic_of(self, number: int, *, least: float) -> Sense | None:
        """Return the sense that one draws on, if it has the `least` chance and is the more concrete of the two."""
        best = self.source_of(number)
        is_down_to_earth = self.concreteness[best] > max(self.concreteness[number] + _LEAST_GAIN, _LEAST_CONCRETENESS)
        is_plain = self.is_source[best] or is_down_to_earth or self.concreteness[best] > 0.5
        is_likely = self.sources[number].max() >= least and self.senses[best].synset != self.senses[number].synset
        return self.senses[best] if is_likely and is_plain and not self.senses[best].is_name else None

    def is_extension(self, number: int, chances: np.ndarray, *, is_image: bool) -> bool:
        """Whether a sense is a likely metaphor, and stands apart from its source as a flashlight does not."""
        figurative, concreteness = self.figurative[number], self.concreteness[number]
        gain = self.concreteness[self.source_of(number)] - concreteness
        if number != chances.argmax():
            is_main = chances[number] >= max(_FAINT_CHANCE, _MOST * chances @ (self.figurative[: len(chances)] > 0.5))
            if figurative > _KNOWN and is_main and concreteness < _SOLID:
                return gain >= _TANGIBLE
            return figurative > _MOST and chances[number] >= _RIVAL_CHANCE and gain >= _CLEAR_GAIN
        if figurative > _KNOWN and concreteness < _SOLID:
            return True
        if figurative > 0.5:
            return gain >= (_CLEAR_GAIN if concreteness > _TANGIBLE else _LEAST_GAIN)
        return not is_image and figurative > 1 - _KNOWN and gain >= _CLEAR_GAIN and concreteness < _TANGIBLE

    def most_basic(self, chances: np.ndarray) -> Sense | None:
        """Return the plain sense that senses of some chances are, or lead back to, if it is a concrete one."""
        chances = np.pad(chances, (0, len(self.senses) - len(chances)))
        plain = 1 - self.figurative
        best = int((((chances * self.figurative) @ self.sources + chances * plain) * plain).argmax())
        is_plain = self.is_source[best] or self.concreteness[best] > _LEAST_CONCRETENESS
        return self.senses[best] if is_plain and not self.senses[best].is_name else None


def family_inputs(processor: Any, marks: Tensor, families: Sequence[Sequence[Sense]]) -> dict[str, Tensor]:
    """Pad groups of senses into the arguments of the basic head."""
    names = [[(sense.lemma.lower(), sense.pos) for sense in own] for own in families]
    return processor.collate_senses(families) | {
        "entries": pad([[own.index(name) for name in own] for own in names]),
        "marks": marks[pad([[sense.row for sense in own] for own in families])],
    }


@torch.inference_mode()
def read_family(model: Any, senses: Sequence[Sense]) -> Family:
    """Judge the senses of one lemma and part of speech."""
    head, processor = model.basic_head, model.processor
    others = source_senses(processor.index, senses[0].lemma.lower(), senses[0].pos)
    pool = list(dict.fromkeys([*senses, *others]))
    inputs = {name: one.to(head.marks.device) for name, one in family_inputs(processor, head.marks, [pool]).items()}
    figurative, sources = head(**inputs)
    sources = sources + (-figurative).sigmoid().log()[:, None] / 2  # A metaphor is seldom the source of another.
    concreteness = head.concreteness(inputs["sense_vectors"], inputs["fields"])
    columns = (figurative.sigmoid(), sources.softmax(dim=-1), concreteness, inputs["marks"] & SOURCE > 0)
    return Family(pool, *(column[0].cpu().numpy() for column in columns))


def likeliest_entry(senses: Sequence[Sense], chances: np.ndarray) -> tuple[list[Sense], np.ndarray]:
    """Keep the senses of the lemma and part of speech that has most of the chance. A name must have it alone."""
    names = [(sense.lemma, sense.pos) for sense in senses]
    is_kept = max((np.array([name == one for name in names]) for one in dict.fromkeys(names)), key=chances.__matmul__)
    return [one for one, kept in zip(senses, is_kept, strict=True) if kept], chances[is_kept] / chances[is_kept].sum()


def contrast(family: Family, chances: np.ndarray, *, use: str, least: float) -> SensePair:
    """Choose both senses of a word.

    Args:
        family: Its senses.
        chances: That of each of its own, in its sentence.
        use: `literal`, `direct` for a word in a simile, `image` for another that a reader would notice, or else `worn`.
        least: The chance from which a basic sense is given.
    """
    likeliest = int(chances.argmax())
    if use == "literal":
        if family.figurative[likeliest] > 0.5 and (basic := family.basic_of(likeliest, least=least)):
            return SensePair(family.senses[likeliest], basic)
        return SensePair(family.senses[likeliest], None, "The word seems to be meant literally.")
    if use == "direct" and (basic := family.most_basic(chances)):
        return SensePair(None, basic, "In a simile or other comparison, the word keeps its basic sense.")
    is_image = use == "image"
    for number in np.argsort(-chances).tolist():
        if family.is_extension(number, chances, is_image=is_image) and (basic := family.basic_of(number, least=least)):
            return SensePair(family.senses[number], basic)
    # Within a fresh image, a word reads as if it had its basic sense.
    source = family.source_of(likeliest)
    is_figurative = family.figurative[likeliest] > 0.5
    plain = source if is_figurative and source < len(chances) and chances[source] >= _RIVAL_CHANCE else likeliest
    is_plain = family.is_source[plain] or (is_image and not is_figurative)
    if family.concreteness[plain] >= (_LEAST_CONCRETENESS if is_plain else _TANGIBLE):
        return SensePair(None, family.senses[plain], "None of the word's figurative senses in WordNet is likely here.")
    return SensePair(family.senses[likeliest], None, "No other sense of the word is clearly more basic.")


def basic_alone(model: Any, senses: Sequence[Sense]) -> Sense | None:
    """Return the sense that a word's metaphors mostly draw on, whatever its sentence."""
    if not senses:
        return None
    own, chances = likeliest_entry(senses, prior(senses))
    return read_family(model, own).most_basic(chances)
