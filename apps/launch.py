"""What `torchrun` and `accelerate launch` tell a process, read without importing torch."""

import os


def world_size() -> int:
    """How many processes were launched."""
    return int(os.environ.get("WORLD_SIZE", 1)) if "MASTER_ADDR" in os.environ else 1


def rank() -> int:
    """This process's number, from 0."""
    return int(os.environ.get("RANK", 0)) if world_size() > 1 else 0
