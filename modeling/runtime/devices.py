"""What the machine is good at."""

import os
from collections.abc import Callable
from functools import cache

import torch

_WITH_BF16 = ("BF16", "FP16", "AMX", "AVX10")


def instruction_limit() -> str:
    """The newest instruction set that the user allows oneDNN, to which the compiled layers keep too."""
    return os.environ.get("ONEDNN_MAX_CPU_ISA", "ALL").upper().replace("DEFAULT", "ALL")


def has_fast_bf16(device: torch.device) -> bool:
    """Whether bfloat16 products run in hardware. Emulated, they are slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    return any(name in instruction_limit() for name in ("ALL", *_WITH_BF16)) and _processor_has("avx512_bf16")


def has_amx() -> bool:
    """Whether oneDNN can use Intel's matrix units, which outrun any vector instructions."""
    return any(name in instruction_limit() for name in ("ALL", "AMX")) and _processor_has("amx_tile") and has_onednn()


@cache
def has_onednn() -> bool:
    """Whether torch has oneDNN's int8 product for this processor."""

    def multiply() -> object:
        weight = torch.ops.onednn.qlinear_prepack(torch.ones(4, 4, dtype=torch.int8), None)
        inputs = torch.ones(4, 4, dtype=torch.uint8), 1.0, 0
        rest = torch.ones(4), torch.zeros(4, dtype=torch.long), torch.zeros(4), 1.0, 0, torch.float32
        return torch.ops.onednn.qlinear_pointwise(*inputs, weight, *rest, "none", [], "")

    return _works(multiply)


@cache
def has_onednn_floats(dtype: torch.dtype) -> bool:
    """Whether it has oneDNN's product in a floating-point precision."""

    def multiply() -> object:
        ones = torch.ones(4, 4, dtype=dtype)
        weight = torch.ops.mkldnn._reorder_linear_weight(ones, 4)
        return torch.ops.mkldnn._linear_pointwise(ones, weight, ones[0], "none", [], "")

    return _works(multiply)


def _works(private_call: Callable[[], object]) -> bool:
    """Torch promises nothing of these operators, so any release may drop one or change its arguments."""
    if not (torch.backends.mkldnn.is_available() and _processor_has("avx2")):
        return False
    limit_kernel_cache()
    try:
        private_call()
    except (AttributeError, RuntimeError, TypeError):
        return False
    return True


def _processor_has(instructions: str) -> bool:
    return getattr(torch.cpu, f"_is_{instructions}_supported", bool)()


def limit_kernel_cache() -> None:
    """Call before oneDNN's first product. It keeps a kernel for every shape, which grows to gigabytes on real text."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")


def named_device(device: int | str | torch.device) -> torch.device:
    """Read a device as `pipeline` does: a number is one of this machine's accelerators, and -1 is its processor."""
    if not isinstance(device, int):
        return torch.device(device)
    if device < 0 or not torch.accelerator.is_available():
        return torch.device("cpu")
    return torch.device(str(torch.accelerator.current_accelerator()), device)
