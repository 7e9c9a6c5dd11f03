"""Words in context whose senses are known: the most telling sentences of SemCor, and WordNet's own examples."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from tropes.eval.semcor import TaggedSentence
from tropes.lexicon.sense_index import Sense, SenseIndex
from tropes.lexicon.wordnet import synset_of
from tropes.text.words import split_words

_LONGEST_SENTENCE = 70
_SATURATION = 1.3
_ENOUGH_USES = 3


class Use(NamedTuple):
    """The words from `first` up to `stop` of a sentence, and the row of their sense in the index."""

    first: int
    stop: int
    row: int


class Tagged(NamedTuple):
    """A sentence with its uses. Sentences of one `source` tend to use a word in one sense."""

    source: str
    words: tuple[str, ...]
    uses: tuple[Use, ...]


def from_semcor(sentences: Sequence[TaggedSentence], index: SenseIndex) -> list[Tagged]:
    """Split phrases into their words, and look the keys up."""
    find = cache(index.find)
    tagged = []
    for sentence in sentences:
        parts = [word.split() for word in sentence.words]
        starts = accumulate(map(len, parts), initial=0)
        uses = tuple(
            Use(start, start + len(own), sense.row)
            for key, own, start in zip(sentence.sense_keys, parts, starts, strict=False)
            if key and own and (sense := find(key))
        )
        tagged.append(Tagged(sentence.text_id, tuple(word for own in parts for word in own), uses))
    return tagged


def most_telling(sentences: Sequence[Tagged], index: SenseIndex, *, words: int) -> list[Tagged]:
    """Choose greedily, up to so many words, the sentences that say most for their length of ambiguous words.

    A use is worth more the commoner its sense is, and less the more uses of that sense were chosen before.
    """
    totals = Counter(use.row for sentence in sentences for use in sentence.uses)
    worth = {row: count**0.5 * (len(_rivals(index, index[row])) > 1) for row, count in totals.items()}
    seen: Counter[int] = Counter()

    def loss(number: int) -> float:
        gain = sum(worth[use.row] / (1 + seen[use.row]) ** _SATURATION for use in sentences[number].uses)
        return -gain / (len(sentences[number].words) + 2)

    queue = [(loss(number), number) for number, one in enumerate(sentences) if len(one.words) <= _LONGEST_SENTENCE]
    heapq.heapify(queue)
    chosen = []
    while queue and words > 0:
        number = heapq.heappop(queue)[1]
        if queue and (now := loss(number)) > queue[0][0]:  # Its worth has fallen since it was queued.
            heapq.heappush(queue, (now, number))
        elif sentences[number].uses:
            chosen.append(sentences[number])
            seen.update(use.row for use in sentences[number].uses)
            words -= len(sentences[number].words)
    return chosen


def from_examples(wordnet: Any, index: SenseIndex, chosen: Sequence[Tagged], *, words: int) -> list[Tagged]:
    """Take an example for each sense that the chosen sentences hardly have, those of the commonest words first."""
    seen = Counter(use.row for sentence in chosen for use in sentence.uses)
    found = []
    for lemma in index.lemmas():
        senses = index.senses(lemma)
        rivals = Counter(sense.pos for sense in senses)
        lemma_uses = sum(sense.uses for sense in senses)
        for sense in senses:
            if rivals[sense.pos] > 1 and seen[sense.row] < _ENOUGH_USES and not sense.is_name:
                for number, example in enumerate(_examples(wordnet, index, sense)):
                    need = (1 + lemma_uses) ** 0.5 * (1 + sense.uses) / rivals[sense.pos] ** 0.3
                    found.append((-need / (1 + seen[sense.row] + number) ** 2 / (len(example.words) + 2), example))
    examples = [example for _, example in sorted(found)]
    sizes = accumulate(len(example.words) for example in examples)
    return [example for example, size in zip(examples, sizes, strict=True) if size <= words]


def _rivals(index: SenseIndex, sense: Sense) -> list[Sense]:
    return index.senses(sense.lemma, sense.pos)


def _examples(wordnet: Any, index: SenseIndex, sense: Sense) -> Iterator[Tagged]:
    """Yield those of a synset's examples that have this very lemma, and not a synonym."""
    parts = sense.lemma.split()
    for number, text in enumerate(synset_of(wordnet, sense.key).examples()):
        words = tuple(word.text for word in split_words(text))
        for first in range(len(words) - len(parts) + 1):
            if all(_is_form(index, word.lower(), part) for word, part in zip(words[first:], parts, strict=False)):
                yield Tagged(f"{sense.key} {number}", words, (Use(first, first + len(parts), sense.row),))
                break


def _is_form(index: SenseIndex, word: str, lemma: str) -> bool:
    return word == lemma or (word[0] == lemma[0] and lemma in dict(index.bases(word)))
