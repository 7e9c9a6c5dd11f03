"""What the page sends. Pydantic checks each against its class, and reads `punScore` as `pun_score`."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from tropes_apps.study.records import Figure, Filters

Count = Annotated[int, Field(ge=0, lt=2**31)]
Sort = Literal[
    "place", "document", "position", "left", "word", "right", "domain", "pos", "salience", "score", "novelty", "doubt"
]


class Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, allow_inf_nan=False, defer_build=True)


class View(Message):
    """The page's filters. `doc` is a document's id, or empty for all."""

    doc: Count | Literal[""] = ""
    word: str = ""
    lemma: str = ""
    pos: str = ""
    status: Literal["", "unchecked", "checked", "disputed"] = ""
    score: float | None = None
    pun_score: float | None = None
    novelty: float | None = None
    salience: float | None = None
    kind: Literal["", "indirect", "direct", "personification"] = ""
    domain: str = ""
    target: str = ""
    metaphors: bool = True
    puns: bool = True
    content: bool = False

    def filters(self) -> Filters:
        """Return those of them that the commands have too."""
        return Filters(
            threshold=self.score,
            pun_threshold=self.pun_score,
            pos=(self.pos,) if self.pos else (),
            content_words=self.content,
            min_novelty=self.novelty,
            min_salience=self.salience,
            kind=(self.kind,) if self.kind else (),
            domain=(self.domain,) if self.domain else (),
            target_domain=(self.target,) if self.target else (),
            documents=None if self.doc == "" else frozenset([self.doc]),
        )


class Page(Message):
    offset: Count = 0
    limit: Annotated[int, Field(ge=1, le=200)] = 25


class Rows(View, Page):
    """A page of marks, or with `every_word` of words. `uses_of` is a lemma or one of its forms."""

    sort: Sort = "place"
    reversed: bool = False
    every_word: bool = False
    uses_of: str | None = None


class Span(Message):
    doc: Count
    start: Count
    end: Count


class Coder(Message):
    coder: str


class Decision(Span, Coder):
    final: bool = False
    figure: Figure = "metaphor"
    label: bool | None = None
    kind: str | None = None
    domain: str | None = None
    note: str | None = None


class Comparison(View):
    by: str | None = None
    over: str | None = None


class Export(Comparison):
    name: str
    ending: str


class Sample(Message):
    sentences: Annotated[int, Field(ge=1)]
    seed: Count


class Named(Message):
    name: str


class Batch(Message):
    """Files that were uploaded together."""

    batch: str


class Analysis(Batch, Named):
    column: str = ""
    puns: bool = True


class Sheet(Batch, Coder):
    blank_is_literal: bool = False


class Documents(Message):
    documents: list[Count]


class Group(Documents):
    column: str
    value: str
