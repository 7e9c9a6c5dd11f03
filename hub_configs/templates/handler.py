"""Serves this repo's model on Hugging Face Inference Endpoints."""

import os
import re
from typing import Any

from transformers import pipeline

# A caller may steer the answer, but not name files or callbacks on the server.
_PARAMETERS = ("assume_pun", "batch_size", "is_split_into_words", "return_attention", "threshold")
# The Hub's clients send these for the stock pipelines. Findings are whole words in any case.
_IGNORED = ("aggregation_strategy", "function_to_apply", "ignore_labels", "stride", "top_k")
_EXAMPLE = 'Send JSON such as {"inputs": "Prices soared."}.'


class EndpointHandler:
    """Answers `{"inputs": ..., "parameters": {...}}` with what the model's pipeline returns."""

    def __init__(self, path: str = "") -> None:
        self.pipeline = pipeline(model=path or ".", trust_remote_code=True)
        if self.pipeline.task == "pun-interpretation":
            # The Hub sends a bare text, and this repo holds no model that says where its pun is.
            repo = os.environ.get("PUN_LOCATOR")
            self.pipeline.locator = (
                pipeline("pun-location", model=repo, trust_remote_code=True) if repo else self._last_word
            )

    def __call__(self, data: Any) -> Any:
        """Run one request.

        Raises:
            ValueError: The request is malformed. The endpoint sends the message back with status 400.
        """
        if not isinstance(data, dict) or "inputs" not in data:
            raise ValueError(f'The request has no "inputs". {_EXAMPLE}')
        inputs, parameters = data["inputs"], data.get("parameters")
        if not isinstance(inputs, str | list | dict):
            raise ValueError(f'"inputs" must be a text or a list of texts, not {inputs!r:.40}. {_EXAMPLE}')
        if not isinstance(parameters, dict | None):
            raise ValueError(f'"parameters" must be an object, not {parameters!r:.40}.')
        options = {name: one for name, one in (parameters or {}).items() if name not in _IGNORED}
        if unknown := [name for name in options if name not in _PARAMETERS]:
            raise ValueError(f"Unknown parameter {unknown[0]!r:.40}. Known are: {', '.join(_PARAMETERS)}.")
        if type(options.get("batch_size", 1)) is not int:
            raise ValueError(f"batch_size must be a whole number, not {options['batch_size']!r:.40}.")
        try:
            return self.pipeline(inputs, **options)
        except TypeError as error:
            raise ValueError(str(error)) from error

    def _last_word(self, text: str, **_: Any) -> list[dict[str, Any]]:
        """Take the last word that WordNet has for the pun, which is where jokes tend to put it."""
        words = re.finditer(r"\w{3,}", text)
        known = [word for word in words if self.pipeline.reader.inventory.bases(word[0].lower())]
        return [{"start": word.start(), "end": word.end(), "score": 1.0} for word in known[-1:]]
