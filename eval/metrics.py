"""`evaluate` metrics that need no download: their common base, and the one for metaphors."""

import uuid
from collections.abc import Sequence
from typing import Any, ClassVar

import evaluate
from datasets import Features, Value


class OfflineMetric(evaluate.Metric):
    """A metric whose predictions and references are both of the type `value`."""

    value: ClassVar[Any]

    def __init__(self, **options: Any) -> None:
        # In memory and under a name of its own, so that runs side by side never meet in the cache.
        super().__init__(**{"keep_in_memory": True, "experiment_id": uuid.uuid4().hex} | options)

    def _info(self) -> evaluate.MetricInfo:
        features = Features(predictions=self.value, references=self.value)
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)


class MetaphorDetection(OfflineMetric):
    """Precision, recall and F1 of the metaphorical class, accuracy and Cohen's kappa, over 1s and 0s."""

    value = Value("int8")

    def _compute(self, predictions: Sequence[int], references: Sequence[int]) -> dict[str, float]:
        total, found, gold = len(references), sum(predictions), sum(references)
        right = sum(one * other for one, other in zip(predictions, references, strict=True))
        agreement = (total - found - gold + 2 * right) / total
        by_chance = (found * gold + (total - found) * (total - gold)) / total**2
        return precision_recall_f1(right, found=found, gold=gold) | {
            "accuracy": agreement,
            "kappa": (agreement - by_chance) / (1 - by_chance) if by_chance < 1 else 1.0,
            "targets": total,
            "metaphors": gold,
        }


def precision_recall_f1(right: int, *, found: int, gold: int) -> dict[str, float]:
    """Compute the three from counts. What would divide by zero is zero."""
    return {"precision": right / max(found, 1), "recall": right / max(gold, 1), "f1": 2 * right / max(found + gold, 1)}
