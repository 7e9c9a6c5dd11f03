"""The loop that fits a head on states that were encoded once."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

_Batch = TypeVar("_Batch")


def minimise(
    loss: Callable[[_Batch], Tensor],
    weights: Iterable[nn.Parameter],
    batches: Sequence[_Batch],
    *,
    epochs: int,
    rate: float,
    decay: float,
) -> None:
    """Run AdamW over the batches in random order, with a rate that falls evenly to nothing."""
    optimizer = torch.optim.AdamW(weights, lr=rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, epochs * len(batches))
    with torch.enable_grad():
        for _ in range(epochs):
            for number in torch.randperm(len(batches)).tolist():
                optimizer.zero_grad()
                loss(batches[number]).backward()
                optimizer.step()
                schedule.step()


def by_size(sizes: Sequence[int], *, items: int) -> list[list[int]]:
    """Group the numbers of items of like size, which need little padding. Among equals the order is random."""
    order = sorted(torch.randperm(len(sizes)).tolist(), key=sizes.__getitem__)
    return [order[start : start + items] for start in range(0, len(order), items)]


def reset(*modules: nn.Module) -> None:
    """Give layers torch's own first weights. Those of transformers are too small for networks this shallow."""
    for layer in (layer for module in modules for layer in module.modules()):
        if isinstance(layer, nn.Linear):
            layer.reset_parameters()


def ridge(inputs: Tensor, targets: Tensor, *, penalty: float) -> Tensor:
    """Return the `(inputs, targets)` weights of least squares with a penalty on their size."""
    return torch.linalg.solve(inputs.T @ inputs + penalty * torch.eye(inputs.shape[1]), inputs.T @ targets)
