"""How a run ended, as `run.json` keeps it."""

from typing import NotRequired, TypedDict

from tropes.eval.metrics import LabelScores


class Teaching(TypedDict):
    """What a model made of the words that a person `judged`.

    Attributes:
        corrections: On how many of them the starting model disagreed.
        followed: How many of those the new model has right.
        kept: How many of the others it still has right.
        before: The starting model's agreement with the person. A single sentence gives none.
        after: The agreement of models that were each taught without the sentence that they are scored on.
    """

    judged: int
    corrections: int
    followed: int
    kept: int
    before: NotRequired[LabelScores]
    after: NotRequired[LabelScores]


class Outcome(TypedDict, total=False):
    """How training ended. The `epoch` that was kept counts from 1, and `world_size` is the number of processes."""

    dev_scores: list[float | None]
    epoch: int
    world_size: int
    bf16: bool
    threshold: float
    dev_f1: float
    dev_texts: list[str]
    facet_losses: dict[str, float]
    teaching: Teaching
