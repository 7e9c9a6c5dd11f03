"""Linear layers in training: frozen weights multiply as one, in int8 if wished, and low-rank updates as two more."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor
from torch.nn import functional as F

from tropes.runtime.encoder_layer import Product
from tropes.runtime.fast_linear import PerTokenLinear, round_weight


class TrainedLinear:
    """Layers that read the same input. `rounded` is their int8 product, which is of use only if they are frozen."""

    def __init__(self, layers: Sequence[Any], rounded: Product | None, dtype: torch.dtype) -> None:
        self.layers, self.rounded, self.dtype = layers, rounded, dtype

    def __call__(self, inputs: Tensor, *, gelu: bool = False) -> Tensor:
        inputs = inputs.to(self.dtype)
        if self.layers[0].weight.requires_grad:
            outputs = F.linear(inputs, *self._joined())
        else:
            outputs = _StraightThrough.apply(inputs, self) if self.rounded else F.linear(inputs, *self._frozen)
        if isinstance(self.layers[0], LoraLayer):
            down = torch.cat([one.lora_A["default"].weight for one in self.layers])
            up = torch.block_diag(*(one.lora_B["default"].weight.T * one.scaling["default"] for one in self.layers))
            outputs.addmm_(F.linear(inputs, down.to(self.dtype)), up.to(self.dtype))
        return F.gelu(outputs) if gelu else outputs

    @cached_property
    def backwards(self) -> Product:
        """The int8 product with the transposed weights."""
        weight = self._joined()[0].detach().T.float().contiguous()
        return PerTokenLinear(round_weight(weight, torch.zeros(len(weight))))

    def _joined(self) -> list[Tensor]:
        return [torch.cat([getattr(one, name) for one in self.layers]).to(self.dtype) for name in ("weight", "bias")]

    _frozen = cached_property(_joined)


class _StraightThrough(torch.autograd.Function):
    """Takes the rounding for the identity. Both products get a copy, since they may overwrite their input."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, linear: Any) -> Tensor:
        context.linear = linear
        return linear.rounded(_copy(inputs)).to(inputs.dtype)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.linear.backwards(_copy(gradient)).to(gradient.dtype), None


def _copy(values: Tensor) -> Tensor:
    return values.to(torch.float32, copy=True, memory_format=torch.contiguous_format)
