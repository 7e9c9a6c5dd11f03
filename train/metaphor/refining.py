"""Refining: a trained BasicBERT goes on to learn what its corpus lacks, and teachers keep it true to that corpus."""

from collections.abc import Iterator, Sequence
from typing import Any

from torch import Tensor

from tropes.eval.metaphor_corpora import Row
from tropes.lexicon.inflection import stem
from tropes.metaphor.examples import Example, collate_examples, make_examples
from tropes.text.function_words import is_content_word
from tropes.train.engine.task import Task
from tropes.train.metaphor.written import Written

_TWIN_REACH = 2


class RefiningTask(Task):
    """Each epoch has all the `written` rows and its share of the `taught` prose.

    The corpus is not replayed, since the model knows it by heart. The tables stay as they are, and the encoder
    adapts to them.
    """

    def __init__(self, model: Any, written: Sequence[Row], taught: Sequence[Row], *, epochs: int) -> None:
        super().__init__(model)
        model.projection.requires_grad_(False)
        self.written, self.taught = make_examples(model.processor, written), make_examples(model.processor, taught)
        self.epochs = epochs

    def examples(self, epoch: int) -> list[Example]:
        return self.written + self.taught[epoch :: self.epochs]

    def collate(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        return collate_examples(self.model.processor, examples)

    def forward(self, **batch: Any) -> Any:
        # Given its counts, the model does not look for the sentence among its training texts.
        del batch["entries"]
        return self.model(**batch, counts=self.model.counts(batch["word_rows"], batch["stem_rows"]))


def corrected_rows(lines: Sequence[Written], taught: Sequence[Row]) -> Iterator[Row]:
    """Lay the written labels over the teachers' answers to the same lines.

    The written labels know the images, and the literal twins of their words. Of worn uses, the teachers know more.
    """
    for number, (line, row) in enumerate(zip(lines, taught, strict=True)):
        before = lines[max(number - _TWIN_REACH, 0) : number]
        twins = {stem(word.lower()) for one in before for word, mark in zip(one.words, one.marks, strict=True) if mark}
        labels = []
        for word, mark, score in zip(line.words, line.marks, row["labels"], strict=True):
            if mark:
                labels.append(1.0 if mark.salience else (1 + score) / 2)
            elif is_content_word(word):
                labels.append(0.0 if stem(word.lower()) in twins else score / 2 if not any(line.marks) else score)
            else:
                labels.append(score)
        yield row | {"labels": labels}
