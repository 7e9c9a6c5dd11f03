"""Counts a study's marks in one pass: by document, and for some documents by sentence too."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tropes_apps.analysis.settings import PARTS_OF_SPEECH
from tropes_apps.figures.checking import Checking
from tropes_apps.figures.estimate import terms_of
from tropes_apps.figures.images import NOTICEABLE
from tropes_apps.figures.jackknife import Floats, Sample, take_sample
from tropes_apps.study.records import Entry, Words
from tropes_apps.study.schema import KIND_NAMES, TAGS
from tropes_apps.study.store import Study

Item = Literal["lemma", "pos", "domain", "mapping", "kind"]
Rows = NDArray[np.int64]

NAMED: tuple[Item, ...] = ("domain", "mapping", "kind")
"""What a mark may lack."""

STRETCHES = 10
"""Into how many equal parts a study of one document is cut, to measure dispersion."""

_TOTALS = ("words", "metaphors", "checked")


class Counts(NamedTuple):
    """How often each of `names` is marked in each row of a tally, `(rows, names)`, and out of what, `(rows,)`."""

    names: NDArray[np.object_]
    matrix: sparse.csr_array
    sizes: Floats

    def sample(self, rows: Rows) -> Sample | None:
        """Sum up some rows, unless they are empty."""
        return take_sample(self.matrix[rows], self.sizes[rows]) if self.sizes[rows].any() else None

    def at_least(self, least: int, rows: Rows) -> "Counts":
        """Keep the items that occur so often in some rows."""
        kept = np.flatnonzero(self.matrix[rows].sum(axis=0) >= least)
        return Counts(self.names[kept], self.matrix[:, kept], self.sizes)


class Tally:
    """Counts in rows. The first rows are the `entries`, and the rest are parts of those that were to be split.

    Attributes:
        words: In each row. A document that no metaphor model has read has none.
        metaphors: In each row, as `checked` is the words that someone has labelled.
        sums: For each of the entries, what `estimate` takes.
        noticeable: For each of the entries, how many marks could be part of an extended metaphor.
        from_model: Those of `NAMED` that a model has given to any word.
        parts: The rows to measure dispersion over: the documents, or the stretches of the only one.
    """

    def __init__(
        self, study: Study, batches: Iterable[Words], entries: Sequence[Entry], *, split: Collection[int]
    ) -> None:
        """Count the words of the `entries`. `split` holds the indices of those whose sentences are wanted."""
        self.entries = entries
        self.parts = np.arange(len(entries))
        self._sentences: dict[int, Rows] = {}
        self._height = len(entries)
        self._cells: dict[str, list[NDArray[np.int32]]] = defaultdict(list)
        self._matrices: dict[str, sparse.csr_array] = {}
        self._domains: dict[str | None, int] = {None: 0}
        self._columns: dict[Item, dict[int, int]] = {item: {} for item in NAMED}
        self._uses: dict[Item, list[Rows]] = {item: [np.zeros(0, np.int64)] for item in NAMED}
        self._has_one_model = len({one.models.get("metaphors") for one in study.analyses().values()}) == 1
        self.sums, self.noticeable = np.zeros((len(entries), 5)), np.zeros(len(entries), int)
        self.from_model: set[Item] = set()
        ids, by_coder, sums = np.array([entry.id for entry in entries]), Counter[str](), np.zeros(5, int)
        for words in batches:
            if not len(words.start):
                continue
            scored = ~np.isnan(words.score)
            masks = (scored, words.counted & scored, words.checked & scored)
            found = self._items(words, marked := np.flatnonzero(masks[1]))
            for starts, rows in self._placings(words, ids, split):
                self._count(found, masks, starts, rows)
            starts = _run_starts(words.document)
            self.sums[ids.searchsorted(words.document[starts])] = np.add.reduceat(terms_of(words), starts, axis=1).T
            np.add.at(
                self.noticeable, ids.searchsorted(words.document[marked[words.salience[marked] >= NOTICEABLE]]), 1
            )
            verdicts = [one for index, one in words.verdicts.items() if scored[index]]
            by_coder.update(coder for one in verdicts for coder in one.checked_by)
            sums += [*map(np.count_nonzero, (*masks, masks[1] & masks[2])), sum(one.is_disputed for one in verdicts)]
        total, marks, checked, checked_marks, disputed = sums.tolist()
        self.checking = Checking(total, checked, marks, checked_marks, disputed, dict(sorted(by_coder.items())))
        self.words, self.metaphors, self.checked = (self._matrix(name, 1).toarray()[:, 0] for name in _TOTALS)
        self._spellings = list(study.spellings())

    def counts(self, item: Item | None = None) -> Counts:
        """Return the counts of each lemma, domain or the like, or else of all metaphors as one item."""
        if item is None:
            return Counts(np.array(["all"], object), self._matrix("metaphors", 1), self.words)
        if item in NAMED:
            matrix = self._matrix(item, len(self._columns[item]))
            sizes = matrix.sum(axis=1) if self.is_coded(item) else self.words
            return Counts(np.array(self._names(item), object), matrix, sizes)
        names = (
            self._spellings if item == "lemma" else [PARTS_OF_SPEECH.get(tag or "", tag or "untagged") for tag in TAGS]
        )
        return Counts(np.array(names, object), self._matrix(item, len(names)), self.words)

    def is_coded(self, item: Item) -> bool:
        """Whether an item is counted against the marks that have it, since a sample may be all that was coded."""
        return item in NAMED and not (item in self.from_model and self._has_one_model)

    def marks_with(self, item: Item) -> int:
        """Count the marks that have one of `NAMED`."""
        return sum(map(len, self._uses[item]))

    def lemmas(self, item: Item) -> dict[str, list[tuple[str, int]]]:
        """Return the lemmas of each domain, mapping or kind with their counts, the commonest first."""
        pairs, counts = np.unique(np.concatenate(self._uses[item]), return_counts=True)
        order, names, lemmas = np.argsort(-counts, kind="stable"), self._names(item), defaultdict(list)
        for pair, count in zip(pairs[order].tolist(), counts[order].tolist(), strict=True):
            lemmas[names[pair >> 32]].append((self._spellings[pair & 0xFFFFFFFF], count))
        return lemmas

    def units(self, documents: Rows) -> Rows:
        """Return the rows to resample for a group: its documents, or the sentences of its only one."""
        return self._sentences.get(int(documents[0]), documents) if len(documents) == 1 else documents

    def _placings(self, words: Words, ids: Rows, split: Collection[int]) -> Iterator[tuple[Rows, Rows]]:
        """Yield ways to cut the words into runs: the index at which each starts, and its row, or -1 for none."""
        starts = _run_starts(words.document)
        documents = ids.searchsorted(words.document[starts])
        yield starts, documents
        if set(documents.tolist()).intersection(split):
            cuts = _run_starts(words.document << 32 | words.sentence)
            owners, rows = ids.searchsorted(words.document[cuts]), np.full(len(cuts), -1)
            for document in filter(split.__contains__, documents.tolist()):
                first, last = owners.searchsorted([document, document + 1])
                rows[first:last] = self._sentences[document] = self._new_rows(last - first)
            yield cuts, rows
        if len(self.entries) == 1:
            cuts = np.unique(np.arange(STRETCHES) * len(words.start) // STRETCHES)
            self.parts = self._new_rows(len(cuts))
            yield cuts, self.parts

    def _new_rows(self, number: int) -> Rows:
        self._height += number
        return np.arange(self._height - number, self._height)

    def _items(self, words: Words, marked: Rows) -> dict[Item, tuple[Rows, Rows]]:
        """Return, for each item, the marks that have one and the number of that."""
        lemmas, pos, kinds = (one[marked].astype(np.int64) for one in (words.headword, words.pos, words.kind))
        numbers = np.array([self._domains.setdefault(name, len(self._domains)) for name in words.domain_names])
        sources, targets = numbers[words.domain[marked]], numbers[words.target_domain[marked]]
        found: dict[Item, tuple[Rows, Rows]] = {"lemma": (marked, lemmas), "pos": (marked, pos)}
        named: dict[Item, tuple[NDArray, Rows]] = {
            "domain": (words.model_domain, sources),
            "mapping": (words.target_domain, (targets << 32 | sources) * (sources * targets > 0)),
            "kind": (words.model_kind, kinds),
        }
        for item, (given, codes) in named.items():
            if item not in self.from_model and given.any():
                self.from_model.add(item)
            has_one, columns = np.flatnonzero(codes), self._columns[item]
            distinct, places = np.unique(codes[has_one], return_inverse=True)
            own = np.array([columns.setdefault(code, len(columns)) for code in distinct.tolist()], np.int64)[places]
            found[item] = marked[has_one], own
            self._uses[item].append(own << 32 | lemmas[has_one])
        return found

    def _names(self, item: Item) -> list[str]:
        """Name the columns of one of `NAMED`."""
        names = KIND_NAMES if item == "kind" else list(self._domains)
        parts = ((names[code >> 32], names[code & 0xFFFFFFFF]) for code in self._columns[item])
        return [" as ".join(filter(None, own)) for own in parts]

    def _count(
        self, found: Mapping[Item, tuple[Rows, Rows]], masks: Sequence[NDArray[np.bool_]], starts: Rows, rows: Rows
    ) -> None:
        """Count runs of words. `masks` select those of `_TOTALS`."""
        for name, mask in zip(_TOTALS, masks, strict=True):
            self._add(name, rows, np.zeros_like(rows), np.add.reduceat(mask, starts, dtype=np.int32))
        for name, (places, items) in found.items():
            keys: Rows = rows[starts.searchsorted(places, "right") - 1] << 32 | items
            pairs, counts = np.unique(keys, return_counts=True)
            self._add(name, pairs >> 32, pairs & 0xFFFFFFFF, counts)

    def _add(self, name: str, rows: Rows, columns: Rows, counts: Rows) -> None:
        self._cells[name].append(np.array([rows, columns, counts], np.int32)[:, rows >= 0])

    def _matrix(self, name: str, width: int) -> sparse.csr_array:
        if name not in self._matrices:
            rows, columns, counts = np.hstack([np.zeros((3, 0), np.int32), *self._cells.pop(name, [])])
            self._matrices[name] = sparse.csr_array((counts.astype(float), (rows, columns)), (self._height, width))
        return self._matrices[name]


def _run_starts(values: Rows) -> Rows:
    return np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
