"""Runs the models over documents, with the filters of the command."""

from collections.abc import Callable, Sequence
from functools import cached_property

import torch

from tropes.analysis import Analyzer
from tropes.core.identity import model_identity
from tropes.core.loading import load_config
from tropes.lexicon.wordnet import fetch_wordnet
from tropes.text.document import Document
from tropes.text.language import foreign_language, language_name
from tropes_apps.analysis.settings import Settings
from tropes_apps.mistakes import printable
from tropes_apps.readers.batches import Batch


class Annotator:
    """Analyses documents with one set of models and filters. All that it may need is downloaded as it is made."""

    def __init__(self, settings: Settings, *, device: str | None = None) -> None:
        if settings.wordnet:
            fetch_wordnet(settings.wordnet)  # A wrong folder would otherwise show only at the first pun.
        self.settings = settings
        self.analyzer = Analyzer(
            model=settings.model,
            sense_model=settings.sense_model,
            pun_model=settings.pun_model,
            gloss_model=settings.gloss_model,
            wordnet=settings.wordnet,
            domains=settings.domains,
            device=check_device(device) if device else None,
            dtype=settings.dtype,
        )
        self.analyzer.fetch(settings.find, explain=settings.explain)
        config = load_config(settings.model) if "metaphors" in settings.find else None
        self.source_domains: list[str] = list(settings.domains or ()) or list(getattr(config, "source_domains", ()))
        self.target_domains: list[str] = list(getattr(config, "target_domains", ()))
        self.density_error: float | None = getattr(config, "density_error", None)
        if config:
            settings.check_domains(self.source_domains, self.target_domains, model="This model")

    def __call__(self, documents: Sequence[Document], progress: Callable[[float], None] = lambda share: None) -> None:
        """Annotate documents together. `progress` is told the share that is done."""
        settings = self.settings
        if "metaphors" in settings.find:
            # This empties its cache of lone words, whose last digits depend on what they were encoded with.
            # A batch then scores exactly the same in a sharded or resumed run.
            self.analyzer.metaphor_pipeline.runner.eval()
        finding = 0.5 if settings.explain else 1.0  # The rest of the bar is for explaining.
        self.analyzer.annotate(
            documents,
            find=settings.find,
            threshold=settings.threshold,
            pun_threshold=settings.pun_threshold,
            progress=lambda share: progress(finding * share),
        )
        for document in documents:
            document.metaphors = list(filter(settings.keeps, document.metaphors))
        if settings.explain:
            self.analyzer.explain(
                documents,
                limit=settings.explain_limit,
                progress=lambda share: progress(finding + (1 - finding) * share),
            )

    def without_foreign(self, batch: Batch) -> Batch:
        """Take the documents in a language that the models do not read out of a batch, and name them as problems."""
        if self.settings.language:
            return batch
        kept, problems = [], list(batch.problems)
        for document in batch.documents:
            if language := foreign_language(document.text, self._languages):
                own = " and ".join(map(language_name, self._languages))
                problems.append(
                    printable(
                        f"{document.label} seems to be in {language}, and the models read {own}, so it is left out. "
                        f"If that is wrong, add --language {self._languages[0]}."
                    )
                )
            else:
                kept.append(document)
        return batch._replace(documents=kept, problems=problems)

    @cached_property
    def identities(self) -> dict[str, str]:
        """A digest of each model that the settings use, by the name of its setting."""
        settings = self.settings
        used = {
            "model": "metaphors" in settings.find,
            "pun_model": "puns" in settings.find,
            "gloss_model": "puns" in settings.find,
            "sense_model": settings.explain,
        }
        return {role: model_identity(getattr(settings, role)) for role, is_used in used.items() if is_used}

    @cached_property
    def _languages(self) -> list[str]:
        return self.analyzer.languages(self.settings.find)


def check_device(name: str) -> torch.device:
    """Read `--device`, and raise `ValueError` unless this machine has it."""
    try:
        device = torch.device(f"cuda:{name}" if name.isdecimal() else name.lower())
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(
            f"This machine has no device {name!r} that torch can use. Try cpu, cuda, cuda:1 or mps."
        ) from error
    return device
