"""Names the hardware that a figure was measured on."""

import platform

import torch

from tropes.hardware import has_fast_bf16


def describe_machine(device: torch.device) -> str:
    """Describe a device in a line, such as `AMD EPYC, 2 threads, bf16`."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = getattr(torch.cpu, "get_capabilities", dict)().get("cpu_name") or platform.machine()  # Older torch lacks it.
    threads = torch.get_num_threads()
    return f"{name}, {threads} thread{'s' * (threads > 1)}, {'bf16' if has_fast_bf16(device) else 'no bf16'}"
