"""Distillation: a trained metaphor model labels running prose for a student to learn from."""

import random
from collections.abc import Sequence
from functools import cache, partial
from itertools import accumulate, chain
from pathlib import Path
from statistics import fmean

from accelerate.utils import gather_object
from tqdm.auto import tqdm

from tropes.core.layers import IGNORED
from tropes.core.loading import load_pipeline
from tropes.eval.metaphor_corpora import Row, sentence_row
from tropes.eval.semcor import read_semcor
from tropes.text.findings import Json
from tropes.text.words import split_words
from tropes.train.engine.loop import processes
from tropes.train.engine.run_folder import once

_SENTENCES_A_FILE = 500
_DOUBT = 1e-4
"""Keeps a teacher's score apart from the 0 and 1 of a person's label, which alone enter the tables."""


def read_prose(sentences: int, *, passage_words: int) -> list[list[str]]:
    """Draw about so many sentences of SemCor, as units. Neighbours stay together, up to `passage_words` of them."""
    passages: list[list[list[str]]] = []
    for one in read_semcor():
        words = [word.text for item in one.words for word in split_words(item)]
        if words and passages and sum(map(len, passages[-1])) + len(words) <= passage_words:
            passages[-1].append(words)
        elif words:
            passages.append([words])
    random.Random(0).shuffle(passages)
    ends = accumulate(map(len, passages))
    return [list(chain(*passage)) for passage, end in zip(passages, ends, strict=True) if end <= sentences]


def taught_rows(teachers: Sequence[str], prose: Sequence[list[str]], folder: Path) -> list[Row]:
    """Return prose labelled with the teachers' mean score, and with the first one's tags and novelty."""
    folders = (folder / "taught", folder / "taught-second")
    answers = [_label(teacher, prose, own) for teacher, own in zip(teachers, folders, strict=False)]
    return [
        rows[0] | {"labels": [fmean(scores) for scores in zip(*(row["labels"] for row in rows), strict=True)]}
        for rows in zip(*answers, strict=True)
    ]


def _label(teacher: str, prose: Sequence[list[str]], folder: Path) -> list[Row]:
    """Have one teacher label the sentences. Its answers are kept in the folder as they come."""
    pipeline = cache(partial(load_pipeline, teacher, "basicbert", device=processes().device))

    def label(part: Sequence[list[str]]) -> list[Row]:
        with processes().split_between_processes(part) as own:
            found = pipeline()(own, is_split_into_words=True, threshold=0.0)
            return gather_object(list(map(_as_row, found)))

    rows: list[Row] = []
    for start in tqdm(range(0, len(prose), _SENTENCES_A_FILE), desc="teacher", disable=not processes().is_main_process):
        rows += once(folder / f"{start}.json", partial(label, prose[start : start + _SENTENCES_A_FILE]))
    return rows


def _as_row(findings: Sequence[Json]) -> Row:
    return sentence_row(
        "",
        "",
        [one["word"] for one in findings],
        labels=[min(max(one["score"], _DOUBT), 1 - _DOUBT) for one in findings],
        pos=[one["pos"] for one in findings],
        # Only metaphors have a novelty.
        novelty=[one["novelty"] if one["score"] >= 0.5 else IGNORED for one in findings],
    )
