"""`nlp.add_pipe("tropes")`. spaCy imports this module for every pipeline, so it loads nothing of ours until then."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch

if TYPE_CHECKING:
    from tropes.analysis import Analyzer
    from tropes.text.document import Document
    from tropes.text.findings import Json
    from tropes_apps.writers.json_lines import JsonLines

_MODELS = {"model": "basicbert", "pun_model": "dann", "gloss_model": "pun-gloss"}
_LABELS = {"metaphors": "METAPHOR", "puns": "PUN"}
_LOADED = ("analyzer", "_lines")


@Language.factory(
    "tropes",
    assigns=["doc.spans", "doc._.tropes", "doc._.tropes_summary", "span._.tropes"],
    default_config={
        "spans_key": "sc",
        "find": "metaphors,puns",
        **_MODELS,
        **dict.fromkeys(("threshold", "pun_threshold", "wordnet", "device")),
    },
)
def make_component(
    nlp: Language,
    name: str,
    spans_key: str,
    find: str | list[str],
    model: str,
    pun_model: str,
    gloss_model: str,
    threshold: float | None,
    pun_threshold: float | None,
    wordnet: str | None,
    device: str | None,
) -> "TropesComponent":
    """Make the component. `docs/spacy.md` describes its settings."""
    from tropes.analysis import check_find

    Doc.set_extension("tropes", default=None, force=True)
    Doc.set_extension("tropes_summary", default=None, force=True)
    Span.set_extension("tropes", getter=_finding_of, force=True)
    return TropesComponent(
        language=nlp.lang or "xx",
        spans_key=spans_key,
        find=check_find(find),
        models={"model": model, "pun_model": pun_model, "gloss_model": gloss_model},
        threshold=threshold,
        pun_threshold=pun_threshold,
        wordnet=wordnet,
        device=device,
    )


@dataclass(kw_only=True, eq=False)
class TropesComponent:
    """Adds a span for each metaphor and pun. The models read `doc.text`, and are loaded for the first one."""

    language: str
    spans_key: str
    find: list[str]
    models: dict[str, str]
    threshold: float | None
    pun_threshold: float | None
    wordnet: str | None
    device: str | None

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Annotate documents a batch at a time, and yield them in their order."""
        from tropes.text.document import Document

        for batch in minibatch(docs, batch_size):
            documents = [Document(doc.text) for doc in batch]
            self.analyzer.annotate(
                documents, find=self.find, threshold=self.threshold, pun_threshold=self.pun_threshold
            )
            yield from map(self._with_findings, batch, documents)

    @cached_property
    def analyzer(self) -> "Analyzer":
        from tropes.analysis import Analyzer

        analyzer = Analyzer(**self.models, wordnet=self.wordnet, device=self.device)
        if self.language not in ("xx", *(languages := analyzer.languages(self.find))):
            raise ValueError(
                f"The models read {', '.join(languages)}, and this spaCy pipeline is for {self.language}. "
                "Name models of that language in the component's config."
            )
        return analyzer

    @cached_property
    def _lines(self) -> "JsonLines":
        from tropes.core.loading import load_config
        from tropes_apps.writers.density import Estimator
        from tropes_apps.writers.json_lines import JsonLines

        config = load_config(self.models["model"]) if "metaphors" in self.find else None
        return JsonLines(
            find=tuple(self.find), estimator=Estimator(density_error=getattr(config, "density_error", None))
        )

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the models that are folders. Bundled names and Hub ids are in the pipeline's config."""
        from tropes.core.bundled import bundled_names
        from tropes.core.hub_files import quiet_loading
        from tropes.core.loading import load_model

        for role, name in self.models.items():
            target = Path(path, role)
            if name not in bundled_names() and Path(name).is_dir():
                if Path(name).resolve() != target.resolve():
                    with quiet_loading():
                        load_model(name, _MODELS[role]).save_pretrained(target, with_code=False)
            else:
                # What an earlier pipeline saved here must not be taken for this one's model.
                (target / "config.json").unlink(missing_ok=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Take up the models that `to_disk` saved."""
        saved = {role: Path(path, role).resolve() for role in self.models}
        self.models |= {role: str(folder) for role, folder in saved.items() if (folder / "config.json").is_file()}
        for name in _LOADED:
            vars(self).pop(name, None)
        return self

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in _LOADED}

    def _with_findings(self, doc: Doc, document: "Document") -> Doc:
        labels = {_LABELS[trope] for trope in self.find}
        # What an earlier run or another component found stays, unless this one looks for the same.
        findings = [one for one in doc._.tropes or () if one["entity_group"] not in labels]
        spans = [span for span in doc.spans.get(self.spans_key, ()) if span.label_ not in labels]
        found = [finding.to_json() for finding in document.findings]
        # spaCy's tokens need not be our words: a span takes in whole tokens, and several words may share one.
        spans += dict.fromkeys(_span_of(doc, one) for one in found)
        attributes = doc.spans[self.spans_key].attrs if self.spans_key in doc.spans else {}
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, attrs=attributes, spans=spans)
        doc._.tropes = sorted(findings + found, key=itemgetter("start"))
        summary = self._lines.summary(document)
        if "puns" not in self.find:
            del summary["possible_puns"]
        doc._.tropes_summary = (doc._.tropes_summary or {}) | summary
        return doc


def _span_of(doc: Doc, finding: "Json") -> Span | None:
    """Return the span of a finding's unit, or else of its word."""
    place = finding.get("unit") or finding
    return doc.char_span(place["start"], place["end"], finding["entity_group"], alignment_mode="expand")


def _finding_of(span: Span) -> "Json | None":
    """Return the best finding of a span's label among those that start in it."""
    findings, start = span.doc._.tropes or (), itemgetter("start")
    within = findings[
        bisect_left(findings, span.start_char, key=start) : bisect_left(findings, span.end_char, key=start)
    ]

    def rank(finding: "Json") -> tuple[bool, float]:
        own = _span_of(span.doc, finding)  # Another metaphor may stand between the words of a unit.
        return own is not None and (own.start, own.end) == (span.start, span.end), finding["score"]

    return max((one for one in within if one["entity_group"] == span.label_), key=rank, default=None)
