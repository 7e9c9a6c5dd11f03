"""What the page changes in a study: decisions, and its documents' groups."""

from tropes_apps.study.catalog import remove_documents, update_metadata
from tropes_apps.study.records import Choice
from tropes_apps.study.store import Study
from tropes_apps.web.page_data import Data
from tropes_apps.workbench.messages import Coder, Decision, Documents, Group
from tropes_apps.workbench.reading import mark_at


def decide(study: Study, made: Decision) -> Data:
    """Record a decision, and return the word, or its unit, as it now stands."""
    choice = Choice(made.doc, made.start, made.end, made.label, made.kind, made.domain, made.note, made.figure)
    study.decide(made.coder, [choice], final=made.final)
    return mark_at(study.read(made.doc), made.start)


def undo(study: Study, message: Coder) -> Data:
    """Take back a coder's last action. Return how many words it had `changed`, a unit as one, and the first `word`."""
    restored = study.undo(message.coder)
    first = mark_at(study.read(restored[0].document), restored[0].start) if restored else None
    is_one_mark = first and all(
        one.document == first["doc"] and first["start"] <= one.start < first["end"] for one in restored
    )
    return {"changed": 1 if is_one_mark else len(restored), "word": first}


def coder(study: Study, message: Coder) -> str:
    return study.coder_named(message.coder)


def group(study: Study, message: Group) -> None:
    with study.changing():
        for document in message.documents:
            update_metadata(study, document, {message.column: message.value})


def remove(study: Study, message: Documents) -> None:
    remove_documents(study, message.documents)
