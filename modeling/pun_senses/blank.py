"""What a masked language model expects in a pun word's place."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutputWithPooling

from ..pun_text import Unit, spell_units
from ..runtime.tuned_encoder import with_modules

_UNLIKELY = -20.0


class _SomePlaces(nn.Module):
    """An encoder that hands on a few tokens' states in the precision of the head, which is spared all the others."""

    def __init__(self, encoder: nn.Module, places: tuple[list[int], list[int]], dtype: torch.dtype) -> None:
        super().__init__()
        self.encoder, self.places, self.dtype = encoder, places, dtype

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> BaseModelOutputWithPooling:
        hidden = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return BaseModelOutputWithPooling(last_hidden_state=hidden[self.places][None].to(self.dtype))


class _FewRows(nn.Module):
    """A linear layer for a few rows and a whole vocabulary. On AMD's processors, this order is six times as fast."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, states: Tensor) -> Tensor:
        outputs = (self.linear.weight @ states[0].T).T[None]
        return outputs if self.linear.bias is None else outputs + self.linear.bias


def _with_few_rows(module: nn.Module, linear: nn.Linear) -> nn.Module:
    """Return a stand-in for a module, with that layer in place of a linear one that it holds."""
    if module is linear:
        return _FewRows(linear)
    holders = {name: child for name, child in module.named_children() if linear in child.modules()}
    return with_modules(module, **{name: _with_few_rows(child, linear) for name, child in holders.items()})


class Blank:
    """A text with one word left out."""

    def __init__(self, model: Any, units: Sequence[Unit], index: int) -> None:
        self.model, self.units, self.index = model, units, index
        self.processor = model.processor.companions["language_model"]

    def fits(self, words: Sequence[str]) -> list[float]:
        """Return each word's log chance. One of several tokens has that of its first, less a charge for the rest."""
        return self._fits(words, self._expected[0]) if words else []

    def pair_fits(self, pairs: Sequence[str]) -> list[float]:
        """Return the log chance of each two words, in a blank that is as wide."""
        sides = zip(*map(str.split, pairs), strict=True)
        fits = [self._fits(words, self._expected[1 + place]) for place, words in enumerate(sides)]
        return [max(first + second, _UNLIKELY) for first, second in zip(*fits, strict=True)]

    def best_fit(self, words: Sequence[str]) -> float:
        """The fit of the best of some words."""
        return max(self.fits([word for word in words if "_" not in word]), default=_UNLIKELY)

    def _fits(self, words: Sequence[str], log_chances: np.ndarray) -> list[float]:
        tokens = self.processor.tokenize([f" {form}" for word in words for form in (word.lower(), word.capitalize())])
        chances = log_chances[[one[0] for one in tokens]].tolist()
        fits = [max(chance - 4 * (len(one) - 1), _UNLIKELY) for chance, one in zip(chances, tokens, strict=True)]
        return list(map(max, fits[0::2], fits[1::2]))

    @cached_property
    def _expected(self) -> np.ndarray:
        """The log chances of one token in the word's place, and then of each of two, `(3, vocabulary)`."""
        tokens = [one[:6] for one in self.processor.tokenize(spell_units(self.units))]
        before, mask, after = tokens[: self.index], self.processor.tokenizer.mask_token_id, tokens[self.index + 1 :]
        inputs = self.processor.collate_tokens([[*before, (mask,) * masks, *after] for masks in (1, 2)])
        inputs = {name: inputs[name].to(self.model.device) for name in ("input_ids", "attention_mask")}
        whole, first = self.model.language_model, 1 + sum(map(len, before))
        places = [0, 1, 1], [first, first, first + 1]
        output = whole.get_output_embeddings()
        narrowed = _SomePlaces(whole.base_model, places, output.weight.dtype)
        logits = _with_few_rows(with_modules(whole, **{whole.base_model_prefix: narrowed}), output)(**inputs).logits[0]
        return logits.float().log_softmax(dim=-1).cpu().numpy()
