"""Makes an ensemble of two metaphor models, which is loaded, taught and exported as one."""

from typing import Any

import torch

from tropes.core.bundled import locate


@torch.no_grad()
def add_partner(model: Any, partner: str) -> None:
    """Have a model's logit be the mean of its own and a partner's. It must be calibrated anew."""
    other = model.load_part("partner", locate(partner))
    ours, theirs = model.processor, other.processor
    if model.config.parts or other.config.parts:
        raise ValueError("A pair is made of two single models, and one of these is a pair already.")
    if ours.tokenizer.get_vocab() != theirs.tokenizer.get_vocab() or any(
        ours.lexicon[key] != theirs.lexicon[key] for key in ("words", "stems")
    ):
        raise ValueError(f"The partner {partner} has another tokenizer, or was trained on other texts.")
    for weight in model.classifier.parameters():
        weight *= 1 - model.config.partner_weight
    model.attach("partner", other)
