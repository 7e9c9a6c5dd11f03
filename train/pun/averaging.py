"""Makes one model of a cross-validation's, so that their ensemble costs one encoder pass.

Models that went on from the same warm-up lie near enough for the mean of their weights to stand in for the mean
of their answers (Wortsman et al. 2022, "Model soups").
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from tropes.core.delta import DELTA_FILE, LowRank, read_delta, write_delta
from tropes.train.engine.adapters import copy_model


def average_deltas(members: Sequence[Path], folder: Path, *, rank: int) -> None:
    """Save the mean of some deltas over one encoder, with updates of at most the given rank."""
    heads, updates = zip(*(read_delta(member / DELTA_FILE) for member in members), strict=True)
    copy_model(members[0], folder)
    write_delta(
        folder,
        heads={name: _mean([one[name] for one in heads]) for name in heads[0]},
        updates={name: _mean_update([one[name] for one in updates], rank) for name in updates[0]},
    )


def _mean(tensors: Sequence[Tensor]) -> Tensor:
    """The gloss table is in bytes, and the same in every member."""
    return torch.stack(list(tensors)).mean(dim=0) if tensors[0].is_floating_point() else tensors[0]


def _mean_update(updates: Sequence[LowRank], rank: int) -> LowRank:
    """The nearest update of that rank to the mean, found without multiplying any out."""
    (up, up_rest), (down, down_rest) = (torch.linalg.qr(torch.cat(side).T) for side in zip(*updates, strict=True))
    left, sizes, right = torch.linalg.svd(up_rest @ down_rest.T / len(updates), full_matrices=False)
    return LowRank((up @ (left * sizes)[:, :rank]).T, right[:rank] @ down.T)
