"""`tropes.analyze`: all the pipelines over one text."""

import gc
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from .core.errors import CheckpointError
from .core.loading import fetch_model, load_config, load_pipeline
from .core.pipeline import Progress
from .lexicon.wordnet import WordNetNotFoundError, fetch_wordnet, load_wordnet
from .metaphor.own_domains import Domains, OwnDomains, WordVectors, bundled_lexicon, load_scheme
from .metaphor.pipeline import MetaphorPipeline
from .metaphor_senses.pipeline import MetaphorInterpretationPipeline
from .pun.gate import doubt_names, passes, read_gate
from .pun.pipeline import PunLocationPipeline
from .pun_senses.confirming import keep_confirmed
from .pun_senses.pipeline import PunInterpretationPipeline
from .pun_text import report_puns
from .runtime.processes import give_back_memory, one_thread_if_forked, without_cached
from .runtime.sharing import WeightPool
from .text.document import Document, as_document
from .text.findings import Explanation, Json, PunMeaning
from .text.language import foreign_language

logger = logging.getLogger(__name__)

TROPES = ("metaphors", "puns")
_NOT_ASKED = "In running prose, a possible pun gets its meanings only with the option explain."


class _Choice(NamedTuple):
    """A model as the user names it, and the type that it must be of."""

    name: str | Path
    model_type: str


class Analyzer:
    """Finds metaphors and puns, and explains them. Each model is loaded once, when it is first needed.

    Its pipelines keep only what inference needs, and share what their encoders have in common. To save or train a
    model, load it yourself.

    Args:
        model: The metaphor model: a bundled name, a folder or a Hub id.
        sense_model: The model that explains metaphors, likewise. The detector that it holds is never loaded.
        pun_model: The model that locates puns, likewise.
        gloss_model: The model that explains them, likewise.
        wordnet: A folder that holds WordNet. Without any WordNet, senses have labels instead of definitions.
        domains: Your own source domains, in place of the model's: a file, or their names with example words.
        device: As for `pipeline`.
        dtype: As for `pipeline`. By default the tuned path is taken.
    """

    def __init__(
        self,
        *,
        model: str | Path = "basicbert",
        sense_model: str | Path = "metaphor-senses",
        pun_model: str | Path = "dann",
        gloss_model: str | Path = "pun-gloss",
        wordnet: str | Path | None = None,
        domains: Domains | None = None,
        device: int | str | torch.device | None = None,
        dtype: str | torch.dtype | None = None,
    ) -> None:
        self._finders = {"metaphors": _Choice(model, "basicbert"), "puns": _Choice(pun_model, "dann")}
        self._explainer = _Choice(gloss_model, "pun-gloss")
        self._interpreter = _Choice(sense_model, "metaphor-senses")
        self.wordnet = wordnet
        self.scheme = None if domains is None else load_scheme(domains)
        self._placement: dict[str, Any] = {"device": device, "dtype": dtype}

    def __getstate__(self) -> dict[str, object]:
        """Leave the models out: another process loads its own."""
        return without_cached(self)

    @cached_property
    def _weights(self) -> WeightPool:
        return WeightPool()

    @cached_property
    def metaphor_pipeline(self) -> MetaphorPipeline:
        return self._load(self._finders["metaphors"])

    @cached_property
    def _own_domains(self) -> OwnDomains:
        lexicon = self.metaphor_pipeline.model.facet_model.processor.lexicon.get("domains") or bundled_lexicon()
        return OwnDomains(self.scheme or {}, lexicon)

    @cached_property
    def sense_pipeline(self) -> MetaphorInterpretationPipeline:
        return self._load(self._interpreter, wordnet=self.wordnet, with_parts=False)

    @cached_property
    def pun_pipeline(self) -> PunLocationPipeline:
        return self._load(self._finders["puns"])

    @cached_property
    def gloss_pipeline(self) -> PunInterpretationPipeline:
        return self._load(self._explainer, wordnet=self.wordnet)

    @cached_property
    def wordnet_reader(self) -> Any:
        """WordNet, or `None` if there is none to be had, which the user is told once."""
        try:
            return load_wordnet(self.wordnet)
        except WordNetNotFoundError as error:
            if self.wordnet:
                raise
            logger.warning("Senses are left out. %s", error)
            return None

    def __call__(self, texts: str | Iterable[str], **options: Any) -> Any:
        """Return what `analyze` does for a text, or a list of that for texts, which is faster for short ones."""
        documents = [as_document(text) for text in ([texts] if isinstance(texts, str) else texts)]
        self.annotate(documents, **options)
        results = [document.to_json() for document in documents]
        return results[0] if isinstance(texts, str) else results

    def annotate(
        self,
        documents: Sequence[Document],
        *,
        find: str | Iterable[str] = TROPES,
        threshold: float | None = None,
        pun_threshold: float | None = None,
        explain: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Add their findings to documents. The options are those of `analyze`."""
        wanted = check_find(find)

        def advance(stage: int, share: float) -> None:
            if progress:
                progress((stage + share) / (len(wanted) + bool(explain)))

        if not any(document.word_count for document in documents):
            return
        if "metaphors" in wanted:
            self.metaphor_pipeline.annotate(documents, threshold=threshold, progress=partial(advance, 0))
            if self.scheme:
                self._own_domains.annotate(documents)
        if "puns" in wanted:
            self._set_gates(documents, pun_threshold, has_metaphors="metaphors" in wanted)
            self._find_puns(documents, pun_threshold, partial(advance, len(wanted) - 1), explain=explain)
        if explain:
            self.explain(documents, progress=partial(advance, len(wanted)))

    def explain(
        self, documents: Sequence[Document], *, limit: int | None = None, progress: Progress | None = None
    ) -> None:
        """Give the metaphors of annotated documents their `explanation`. Past `limit` in one, only a basic sense."""
        may_be_foreign = load_config(*self._finders["metaphors"]).languages != ["en"]
        english = []
        for document in (one for one in documents if one.metaphors):
            if may_be_foreign and foreign_language(document.text, ["en"]):
                for one in document.metaphors:
                    one.explanation = Explanation(reason="Senses and paraphrases are for English only.")
            else:
                english.append(document)
        if english:
            self.sense_pipeline.explain(english, limit=limit, progress=progress)

    def languages(self, find: str | Iterable[str] = TROPES) -> list[str]:
        """Return the codes of the languages that the models for some tropes all read."""
        first, *others = (load_config(*self._finders[trope]).languages for trope in check_find(find))
        return [code for code in first if all(code in own for own in others)]

    def fetch(self, find: str | Iterable[str] = TROPES, *, explain: bool = False) -> None:
        """Download what a search for some tropes may come to need and this machine lacks.

        Raises:
            CheckpointError: A model cannot be had. Without WordNet, puns are still explained.
        """
        wanted = check_find(find)
        for trope in wanted:
            fetch_model(*self._finders[trope])
        if self.scheme and "metaphors" in wanted:
            WordVectors().fetch()
        if explain:
            fetch_model(*self._interpreter)
        if "puns" in wanted:
            try:
                fetch_model(*self._explainer)
            except CheckpointError as error:
                raise CheckpointError(f"{error} It gives the senses of puns; metaphors alone do without it.") from error
        if explain or "puns" in wanted:
            with suppress(WordNetNotFoundError):  # The user is told at the first pun.
                fetch_wordnet(self.wordnet)

    def _set_gates(self, documents: Sequence[Document], threshold: float | None, *, has_metaphors: bool) -> None:
        """The gate was tuned for the bundled locator. Below that one's own threshold, every sentence is read."""
        names = [choice.name for choice in self._finders.values()]
        if names[1] != "dann" or not (has_metaphors or names[0] == "basicbert"):
            return
        read = documents if has_metaphors else list(map(copy, documents))  # So that `find` changes no pun.
        if not has_metaphors:
            self.metaphor_pipeline.annotate(read)
        is_open = threshold is not None and threshold < load_config("dann").threshold
        for document, own in zip(documents, read, strict=True):
            document.pun_gate = read_gate(own, is_open=is_open)

    def _find_puns(
        self, documents: Sequence[Document], threshold: float | None, progress: Progress, *, explain: bool
    ) -> None:
        if any(passes(document.pun_gate, 0, len(document.text)) for document in documents):
            self.pun_pipeline.annotate(documents, threshold=threshold, progress=progress)
        in_prose = [one for one in documents if one.pun_gate and not one.pun_gate.is_open]
        for document in in_prose:
            doubt_names(document)
        # In running prose, explaining the near misses would take longer than all the rest.
        spared = [] if explain else [(document, document.possible_puns) for document in in_prose]
        for document, _ in spared:
            document.possible_puns = []
        if any(document.puns or document.possible_puns for document in documents):
            self.gloss_pipeline.annotate(documents)
            if self.gloss_pipeline.model.config.confirms and threshold != 0:
                for document in documents:
                    keep_confirmed(document)
        for document, possible in spared:
            for pun in possible:
                pun.meaning = PunMeaning(reason=_NOT_ASKED)
            report_puns(document, document.puns, possible=document.possible_puns + possible)
        progress(1.0)

    def _load(self, model: _Choice, **options: Any) -> Any:
        one_thread_if_forked()
        give_back_memory()
        pipeline = load_pipeline(model.name, model.model_type, **self._placement, **options)
        # The plain encoders stand beside the tuned ones only to be saved, and take four times their memory.
        pipeline.model._modules = pipeline.runner._modules
        self._weights.adopt(pipeline.runner)
        gc.collect()
        give_back_memory()
        return pipeline


def analyze(
    text: str,
    *,
    find: str | Iterable[str] = TROPES,
    threshold: float | None = None,
    pun_threshold: float | None = None,
    explain: bool = False,
    progress: Progress | None = None,
    **models: Any,
) -> Json:
    """Find the metaphors and puns of a text of any length. The models stay loaded for the next call.

    Args:
        text: English text.
        find: `"metaphors"`, `"puns"` or both. What is not looked for is an empty list.
        threshold: The score from which a metaphor is reported. The default is saved with the model.
        pun_threshold: The same for puns. At 0, every passage gives a word, whether it has two meanings or not.
        explain: Give each metaphor an `explanation`: its two senses, its paraphrases and the evidence.
        progress: Called with the share of the work that is done.
        **models: Arguments of `Analyzer`, such as `model` or `wordnet`.

    Returns:
        The number of `words`, and the findings as `metaphors`, `puns` and `possible_puns`. A pun also has its
        `kind`, its two `senses` with their `support`, and a `reason` where those are missing.
    """
    options = {"threshold": threshold, "pun_threshold": pun_threshold, "explain": explain, "progress": progress}
    if models.get("domains") is not None:  # By its contents, since a file may be edited between calls.
        models["domains"] = tuple((name, tuple(words)) for name, words in load_scheme(models["domains"]).items())
    return _shared_analyzer(**models)([text], find=find, **options)[0]


def check_find(find: str | Iterable[str]) -> list[str]:
    """Read `"metaphors,puns"` or a list of such names."""
    names = {name.strip().lower() for name in (find.split(",") if isinstance(find, str) else find)}
    if not names or not names <= set(TROPES):
        raise ValueError(
            f"Can find {' and '.join(TROPES)}, not {', '.join(map(repr, sorted(names - set(TROPES)))) or 'nothing'}."
        )
    return [trope for trope in TROPES if trope in names]


@lru_cache(maxsize=1)
def _shared_analyzer(domains: Any = None, **models: Any) -> Analyzer:
    return Analyzer(domains=domains and dict(domains), **models)
