"""Refining: a trained BasicBERT goes on to learn what its corpus lacks, with that corpus replayed beside it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from tropes.eval.metaphor_corpora import Row
from tropes.metaphor.examples import Example, collate_examples, make_examples
from tropes.metaphor.tables import count_uses
from tropes.train.engine.task import Task


class RefiningTask(Task):
    """Each epoch has all the `new` rows and its share of the `corpus`, on which the model was trained.

    The tables stay as they are, and the encoder adapts to them. So their counts still describe the corpus alone.
    """

    def __init__(self, model: Any, corpus: Sequence[Row], new: Sequence[Row], *, epochs: int) -> None:
        super().__init__(model)
        model.projection.requires_grad_(False)
        self.replayed, self.new = make_examples(model.processor, corpus), make_examples(model.processor, new)
        self.epochs = epochs
        # Counted afresh for the sake of the counts without each sentence's own text, which would give labels away.
        held = model.word_counts, model.stem_counts
        model.word_counts, model.stem_counts = map(torch.zeros_like, held)
        unlabelled = [one._replace(labels=[-1] * len(one.labels)) for one in self.new]  # They share `entries`.
        self.register_buffer("counts", count_uses(model, self.replayed + unlabelled).other_counts, persistent=False)
        model.word_counts, model.stem_counts = held

    def examples(self, epoch: int) -> list[Example]:
        return self.new + self.replayed[epoch :: self.epochs]

    def collate(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        return collate_examples(self.model.processor, examples)

    def forward(self, **batch: Any) -> Any:
        counts = self.counts[batch.pop("entries")]
        return self.model(**batch, counts=counts)
