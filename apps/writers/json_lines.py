"""JSON lines, for programs."""

import json

from tropes.text.document import Document
from tropes.text.findings import Json, once_a_unit
from tropes_apps.figures.images import extended_metaphors, most_striking
from tropes_apps.writers.density import Estimator, density


class JsonLines:
    """A line for each document. It is ASCII, so that no character in it is one that a terminal obeys."""

    head = foot = ""

    def __init__(
        self, *, find: tuple[str, ...], striking: int | None = None, estimator: Estimator | None = None
    ) -> None:
        self.find, self.striking, self.estimator = find, striking, estimator or Estimator()

    def render(self, document: Document) -> str:
        line = {"id": document.id, "source": document.source} | document.to_json()
        line |= self.summary(document)
        if document.is_extracted:
            line["text"] = document.text
        return json.dumps(line) + "\n"

    def summary(self, document: Document) -> Json:
        """Return what a line has besides the findings."""
        found: Json = {"possible_puns": [one.to_json() for one in document.possible_puns]}
        if "metaphors" in self.find:
            counted = once_a_unit(document.metaphors)
            found |= {"density": density(document), **self.estimator.cells(document)}
            found["extended_metaphors"] = [one.to_json() for one in extended_metaphors(counted)]
            if self.striking is not None:
                found["striking"] = [one.to_json() for one in most_striking(counted, self.striking)]
        return found
