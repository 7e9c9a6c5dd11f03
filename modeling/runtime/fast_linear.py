"""Linear layers for inference on a CPU, whose weights are rounded and laid out for oneDNN once.

The int8 ones round a token by itself and by constants alone, so that its result cannot depend on its batch.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .devices import has_onednn_floats

PRODUCTS = ("query_key_value", "mix", "widen", "narrow")
"""The products of an encoder's layer, in the order of their use."""
ZEROS = dict(zip(PRODUCTS, (128, 128, 128, 20), strict=True))
"""The byte that stands for an input of 0. After a GELU, nearly all levels go to positive values."""

Rounded = dict[str, Tensor]
"""An int8 `weight`, its rows' `scales`, a `bias`, and if it is calibrated its inputs' `factors` and `offsets`."""

_HEADROOM = 1.4
"""How far beyond the sample's range an input may go before it is clipped."""
_SMOOTHING = 0.75
"""How much of a channel's excess range the weights take over, as an exponent."""
_GELU_FLOOR = 0.171
_FEW_ROWS = 64


def round_weight(weight: Tensor, bias: Tensor) -> Rounded:
    """Round an `(outputs, inputs)` matrix to int8, with a scale a row."""
    # A processor without VNNI adds each two neighbouring products in 16 bits. Keeping the two weights' sum
    # under 128 rules out an overflow, and costs less precision than the usual 7 bits.
    pair_sums = weight[:, :-1:2] + weight[:, 1::2]
    scales = torch.maximum(_largest(weight), _largest(pair_sums)).clamp(min=1e-12) / 127
    return {"weight": (weight / scales[:, None]).round_().to(torch.int8), "scales": scales, "bias": bias}


def round_calibrated(weight: Tensor, bias: Tensor, sample: Tensor) -> Rounded:
    """Round a matrix that reads a LayerNorm's output, of which a sample sets each channel's range.

    A few of RoBERTa's channels are ten times the size of the rest, and would leave the rest a dozen levels. So
    each is centred and shrunk, and the weights make up for it, as in SmoothQuant (Xiao et al. 2023).
    """
    centre = sample.mean(dim=0)
    reach = (sample - centre).abs().amax(dim=0)
    reach = reach.clamp(min=reach.median().clamp(min=1e-6))
    steps = (reach / reach.max()) ** _SMOOTHING * reach.max() * _HEADROOM / 127
    levels = {"factors": 1 / steps, "offsets": 128.5 - centre / steps}
    return round_weight(weight * steps, torch.addmv(bias, weight, centre)) | levels


def joined(layers: Sequence[nn.Linear]) -> tuple[Tensor, Tensor]:
    """Return the weight and the bias of linear layers that read the same input, as those of one."""
    weights = [layer.weight.detach() for layer in layers]
    return torch.cat(weights) if len(weights) > 1 else weights[0], torch.cat([layer.bias.detach() for layer in layers])


def side_by_side(layers: Sequence[nn.Linear], inputs: Tensor) -> Sequence[Tensor]:
    """Apply a head's linear layers to one input. For a pipeline's large batch they make one product in oneDNN.

    Torch's own takes three times as long on AMD's processors.
    """
    is_large = inputs.numel() >= _FEW_ROWS * inputs.shape[-1] and inputs.dtype == torch.float32 and inputs.is_cpu
    if not (is_large and torch.is_inference_mode_enabled() and has_onednn_floats(torch.float32)):
        return [layer(inputs) for layer in layers]
    outputs = torch.ops.mkldnn._linear_pointwise(inputs, *joined(layers), *_afterwards(False))
    return outputs.split([layer.out_features for layer in layers], dim=-1)


class FloatLinear:
    """Linear layers that read the same input, as one product in float32 or bfloat16."""

    def __init__(self, layers: Sequence[nn.Linear], dtype: torch.dtype) -> None:
        self.dtype, self.is_packed = dtype, has_onednn_floats(dtype)
        self.weight, self.bias = (part.to(dtype) for part in joined(layers))
        if self.is_packed:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, 256)

    def __call__(self, inputs: Tensor, *, gelu: bool = False) -> Tensor:
        inputs = inputs.to(self.dtype)
        if self.is_packed:
            return torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, *_afterwards(gelu))
        outputs = F.linear(inputs, self.weight, self.bias)
        return F.gelu(outputs) if gelu else outputs


class CalibratedLinear:
    """The product with what `round_calibrated` made."""

    def __init__(self, rounded: Mapping[str, Tensor]) -> None:
        self.factors, self.offsets = rounded["factors"], rounded["offsets"]
        self.product = Int8Product(rounded["weight"], rounded["scales"], zero=128, bias=rounded["bias"])

    def __call__(self, inputs: Tensor, *, gelu: bool = False) -> Tensor:
        return self.product(torch.addcmul(self.offsets, inputs, self.factors).clamp_(0, 255), gelu=gelu)


class PerTokenLinear:
    """The product with what `round_weight` made, for inputs with no steady range. It overwrites them.

    It scales each token by its own largest input.
    """

    def __init__(self, rounded: Mapping[str, Tensor], *, after_gelu: bool = False) -> None:
        self.bias, self.after_gelu, self.zero = rounded["bias"], after_gelu, ZEROS["narrow" if after_gelu else "mix"]
        self.product = Int8Product(rounded["weight"], rounded["scales"], zero=self.zero)
        # A whole row, because torch vectorises an operation only if at most one operand is constant along it.
        self.offsets = torch.full(rounded["weight"].shape[1:], self.zero + 0.5)

    def __call__(self, inputs: Tensor) -> Tensor:
        if self.after_gelu:
            least, largest = _GELU_FLOOR / self.zero, inputs.amax(dim=1)
        else:
            least, largest = 1e-9, _largest(inputs)
        steps = (largest[:, None] / (255 - self.zero)).clamp_(min=least)
        outputs = self.product(torch.addcmul(self.offsets, inputs, 1 / steps, out=inputs))
        return torch.addcmul(self.bias, outputs, steps, out=outputs)


class Int8Product:
    """Multiplies inputs of a byte each by an int8 matrix.

    Args:
        weight: `(outputs, inputs)`.
        scales: What a step of each of its rows stands for.
        zero: The byte that stands for an input of 0.
        bias: Is added to the result.
    """

    def __init__(self, weight: Tensor, scales: Tensor, *, zero: int, bias: Tensor | float = 0.0) -> None:
        self.scales, self.zeros = scales, torch.zeros(len(weight), dtype=torch.long)
        # Given the zero point itself, oneDNN would sum the weights again in every call.
        self.bias = bias - zero * scales * weight.sum(dim=1, dtype=torch.int32)
        self.weight = torch.ops.onednn.qlinear_prepack(weight, None)

    def __call__(self, levels: Tensor, *, gelu: bool = False) -> Tensor:
        """Take `(tokens, inputs)` numbers from 0 to 255, which are rounded down."""
        weight = (self.weight, self.scales, self.zeros, self.bias)
        inputs = levels.to(torch.int16).to(torch.uint8)  # Three times as fast as in one step, which is not vectorised.
        return torch.ops.onednn.qlinear_pointwise(inputs, 1.0, 0, *weight, 1.0, 0, torch.float32, *_afterwards(gelu))


def _largest(matrix: Tensor) -> Tensor:
    return torch.maximum(matrix.amax(dim=1), -matrix.amin(dim=1))


def _afterwards(gelu: bool) -> tuple[str, list[float], str]:
    return ("gelu", [], "none") if gelu else ("none", [], "")
