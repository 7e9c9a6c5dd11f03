"""The CSV file of `--all-words`, for correcting."""

from collections.abc import Iterator
from pathlib import Path

from tropes.text.document import Document
from tropes_apps.analysis.settings import Settings
from tropes_apps.writers.coding_sheet import sentence_cells
from tropes_apps.writers.spreadsheets import Cells, Spreadsheet, context


class AllWords(Spreadsheet):
    """A row for each word, with the model's `label`. `tropes.eval.labelled.words` reads it back.

    The label stands again as `model_label`, which shows later whether it was changed. The columns `kind` and
    `domain` are left for a coder to add, so that the model's are never taken for theirs.

    Args:
        settings: The run's, whose filters each row records.
        identity: The `model_identity` of the model, if the labels are its own and nobody has corrected them.
        semicolons: As for `Spreadsheet`.
    """

    columns = (
        *("source", "id", "sentence", "left", "word", "right", "label", "checked", "pos", "score", "novelty"),
        *("start", "end", "position", "sentence_words", "model_label", "model", "filters"),
        *("lemma", "salience", "model_kind", "signal", "unit", "model_domain", "target_domain"),
    )

    def __init__(self, settings: Settings, *, identity: str = "", semicolons: bool = False) -> None:
        super().__init__(semicolons=semicolons)
        filters = settings.sheet_filters
        self._origin = {"model": identity and f"{Path(settings.model).name} {identity}", "filters": str(filters)}

    def rows(self, document: Document) -> Iterator[Cells]:
        at = {word.start: word for word in document.scored_words}
        marked = {word.start for word in document.metaphors}
        number = 0
        for sentence in document.sentences:
            for start, place in sentence_cells(document.text, [(unit.start, unit.end) for unit in sentence]).items():
                number += place["position"] == 1  # A very long sentence comes in parts.
                if word := at.get(start):
                    labels = dict.fromkeys(("label", "model_label"), int(start in marked))
                    cells = word.to_json() | context(document.text, start, word.end) | labels | self._origin
                    cells |= {"model_kind": word.kind, "model_domain": word.source_domain}
                    yield {**cells, **place, "sentence": number, "unit": word.unit and word.unit.lemma}
