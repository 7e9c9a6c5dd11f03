"""Reads what VUA20 drops of the VU Amsterdam Metaphor Corpus: lemmas, kinds, signals and phrasal verbs."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from tropes.eval.metaphor_corpora.records import read_records
from tropes.eval.metaphor_corpora.rows import Row
from tropes.files.reading import find_corpus_file, require_corpus_file
from tropes.text.words import normalize

_FILES = ("Academic.csv", "Conversation.csv", "Fiction.csv", "News.csv")
_COLUMNS = ("Sentence_ID", "Original_Word", "Lemma", "Metaphor", "Type", "Subtype", "MFlag", "xml:id")


class Lexical(NamedTuple):
    """What the corpus says of a word.

    Attributes:
        lemma: `None` within a unit of several words, which has one lemma for all.
        kind: `None` for a literal word.
        is_signal: Whether it announces a direct metaphor.
        verb_back: For the particle of a phrasal verb, how many words before it the verb stands. Else 0.
    """

    lemma: str | None
    kind: str | None
    is_signal: bool
    verb_back: int = 0


class _Entry(NamedTuple):
    word: str
    facts: Lexical
    particle: str


def has_vuamc(data: Path) -> bool:
    """Whether a folder of corpora has this one."""
    return all(find_corpus_file(data, name, corpus="vuamc") for name in _FILES)


def read_vuamc(data: Path, rows: Sequence[Row]) -> list[list[Lexical | None]]:
    """Return an entry for each word of some of VUA20's sentences, or `None` where the two copies differ."""
    sentences: dict[str, list[_Entry]] = defaultdict(list)
    for path in (require_corpus_file(data, name, corpus="vuamc") for name in _FILES):
        for sentence, unit, lemma, metaphor, type_, subtype, flag, unit_id in read_records(path, *_COLUMNS):
            words = [normalize(word).lower() for word in unit.split()]
            kind = "direct" if "lit" in type_ else "personification" if "PP" in subtype else "indirect"
            facts = Lexical(lemma.lower() if len(words) == 1 else None, kind if metaphor else None, bool(flag))
            # A phrasal verb is listed where its verb stands, however far off its particle is.
            particle = words.pop() if "-pv" in unit_id and len(words) > 1 else ""
            sentences[sentence] += [_Entry(word, facts, particle if word is words[-1] else "") for word in words]
    return [_align(row["words"], sentences[f"{row['text_id']}_s{row['sentence_id']}"]) for row in rows]


def _align(words: Sequence[str], entries: Sequence[_Entry]) -> list[Lexical | None]:
    spelt = [normalize(word).lower() for word in words]
    blocks = SequenceMatcher(None, spelt, [one.word for one in entries], autojunk=False).get_matching_blocks()
    matched = {here + step: entries[there + step] for here, there, size in blocks for step in range(size)}
    aligned = [matched[place].facts if place in matched else None for place in range(len(words))]
    for verb, entry in matched.items():
        later = (
            place for place in range(verb + 1, len(words)) if spelt[place] == entry.particle and not aligned[place]
        )
        if entry.particle and (place := next(later, None)):
            aligned[place] = entry.facts._replace(verb_back=place - verb)
    return aligned
