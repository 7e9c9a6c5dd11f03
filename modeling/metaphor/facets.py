"""What BasicBERT says of a word beside its score. Each facet is a small head on the same encoder pass."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..runtime.fast_linear import side_by_side
from ..text.findings import KINDS
from .configuration import BasicBertConfig

_NEIGHBOURS = 5


def facet_sizes(config: BasicBertConfig) -> dict[str, int]:
    """How many logits each of a model's facets has. The last target domain stands for none."""
    classes = {"kind": len(KINDS), "source": len(config.source_domains), "target": len(config.target_domains) + 1}
    return {name: classes.get(name, 1) for name in config.facet_widths}


def facet_inputs(alone: Tensor, middle: Tensor, last: Tensor, verdicts: Tensor, real: Tensor) -> Tensor:
    """Join what the facets read of each word, `(batch, words, 4 * width + 2)`.

    A word's domain lies in its basic sense, which its embedding keeps. A middle layer knows its sense here and its
    place in the sentence, which the last layer has partly given up for telling metaphors.

    Args:
        alone: The mean of its tokens' embeddings, `(batch, words, width)`.
        middle: The word at two thirds of the encoder's depth, with zeros for padding.
        last: The word in the last layer.
        verdicts: Its chance of being a metaphor and its novelty, `(batch, words, 2)`.
        real: True for the words that are no padding, `(batch, words)`.
    """
    places = torch.arange(real.shape[1], device=real.device)
    near = (((places[:, None] - places).abs() <= _NEIGHBOURS) & real[:, None]).to(middle.dtype)
    around = (near / near.sum(dim=-1, keepdim=True).clamp(min=1)) @ middle
    return torch.cat([alone, middle, last, around, verdicts.to(last.dtype)], dim=-1)


class Facet(nn.Module):
    """One hidden layer. `Facets` runs those of all its facets as one product."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.dense, self.output = nn.Linear(inputs, width), nn.Linear(width, outputs)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.output(F.gelu(self.dense(inputs)))


class Facets(nn.ModuleDict):
    """Gives the logits of all of a model's facets side by side, in the order of their names."""

    def __init__(self, config: BasicBertConfig) -> None:
        inputs, sizes = 4 * config.encoder_config.hidden_size + 2, sorted(facet_sizes(config).items())
        super().__init__({name: Facet(inputs, config.facet_widths[name], size) for name, size in sizes})
        self.sizes = [size for _, size in sizes]

    def forward(self, inputs: Tensor) -> Tensor:
        facets = cast(list[Facet], list(self.values()))
        hidden = side_by_side([facet.dense for facet in facets], inputs)
        return torch.cat([facet.output(F.gelu(own)) for facet, own in zip(facets, hidden, strict=True)], dim=-1).float()

    def apart(self, logits: Tensor) -> dict[str, Tensor]:
        """Divide what `forward` gave by facet."""
        return dict(zip(self, logits.split(self.sizes, dim=-1), strict=True))
