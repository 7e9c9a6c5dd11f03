"""The sentences that BasicBERT learns from, and those that are held out."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tropes.core.layers import IGNORED
from tropes.eval.labelled.sources import is_own_data
from tropes.eval.labelled.words import read_labelled_words
from tropes.eval.metaphor_corpora import Row, read_vua18, read_vua20, sentence_row
from tropes.metaphor.examples import split_items

_ENOUGH_TEXTS = 10
_STAGES = ("corpus", "refine", "facets", "pair")


@dataclass(frozen=True)
class MetaphorData:
    """The `data` section of a BasicBERT recipe. `docs/training.md` explains each key."""

    corpus: str = "vua20"
    dev_share: float = 0.1
    teacher: str = ""
    second_teacher: str = ""
    taught_sentences: int = 12_000
    passage_words: int = 0
    stage: str = "corpus"
    partner: str = "basicbert"
    pun_gate: bool = False

    def __post_init__(self) -> None:
        if self.corpus not in ("vua18", "vua20"):
            raise ValueError(f"The recipe's data.corpus must be vua20 or vua18, not {self.corpus!r}.")
        if not 0 <= self.dev_share < 1:
            raise ValueError(f"The recipe's data.dev_share must be at least 0 and under 1, not {self.dev_share}.")
        if self.stage not in _STAGES:
            raise ValueError(f"The recipe's data.stage must be one of {', '.join(_STAGES)}, not {self.stage!r}.")
        if self.stage == "refine" and not self.teacher:
            raise ValueError("The stage refine needs a data.teacher, which may be the model that it starts from.")
        if self.second_teacher and not self.teacher:
            raise ValueError("The recipe's data.second_teacher needs a data.teacher.")


def load_rows(data: Path, settings: MetaphorData, own: Sequence[Row] = ()) -> tuple[list[Row], list[Row]]:
    """Return the training rows and the dev rows, of the user's `own` if they were read already. None is a test's."""
    if own or is_own_data(data):
        rows = own or read_labelled_words(data).to_list()
        return hold_out([row for row in rows if any(row["targets"])], share=settings.dev_share)
    if settings.corpus == "vua18":
        splits = read_vua18(data)
        return splits["train"].to_list(), splits["validation"].to_list()
    splits = read_vua20(data)
    if "train" not in splits:
        raise FileNotFoundError(f"{data} has neither vuamc_corpus_train.csv nor train.tsv. See docs/data.md.")
    return hold_out(splits["train"].to_list(), share=settings.dev_share)


def in_units(row: Row) -> Row:
    """Split a row's items as the pipeline does. What is said of `soared.` or `don't` goes to `soared` or `do`."""
    split = sentence_row(row["text_id"], row["sentence_id"], [], genre=row["genre"])
    for index, unit, bears in split_items(row["words"]):
        label = row["labels"][index]
        split["words"].append(unit)
        split["labels"].append(label if bears or label == IGNORED else 0)
        split["targets"].append(row["targets"][index])
        split["pos"].append(row["pos"][index] if bears else "")
        split["novelty"].append(row["novelty"][index] if bears else IGNORED)
    return split


def hold_out(rows: Sequence[Row], *, share: float) -> tuple[list[Row], list[Row]]:
    """Set whole texts aside, from each genre alike. The choice is the same for every seed.

    With only a few texts, runs of 20 sentences stand in for texts, here and in the tables.
    """
    if not any(label != IGNORED for row in rows for label in row["labels"]):
        raise ValueError("There is nothing to train on: no word has a label.")
    if len({row["text_id"] for row in rows}) < _ENOUGH_TEXTS:
        rows = [row | {"text_id": f"{row['text_id']}/{number // 20}"} for number, row in enumerate(rows)]
    sizes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        sizes[row["genre"]][row["text_id"]] += sum(label != IGNORED for label in in_units(row)["labels"])
    held = set()
    for texts in sizes.values():
        room = share * texts.total()
        for text in random.Random(0).sample(sorted(texts), len(texts)):
            # Take a text if that brings the total nearer to the share, and it is not all there is.
            if 0 < texts[text] < min(2 * room, texts.total()):
                held.add(text)
                room -= texts[text]
    return [row for row in rows if row["text_id"] not in held], [row for row in rows if row["text_id"] in held]
