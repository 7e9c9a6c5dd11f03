"""TEI P5, with metaphor-related words marked as in the VU Amsterdam Metaphor Corpus."""

from collections.abc import Iterator
from html import escape

from tropes_apps.exports.methods import describe_marks
from tropes_apps.exports.sentences import Unit, sentences
from tropes_apps.mistakes import one_line
from tropes_apps.study.reading import Reading
from tropes_apps.study.records import CodedWord, Filters, Verdict
from tropes_apps.study.store import Study

_KINDS = {"direct": 'type="lit"', "personification": 'type="met" subtype="PP"'}
_PRACTICE = (
    "A metaphor-related word is a seg with the function mrw. Its type is met, or lit where it is direct, "
    "and personification has the subtype PP. A pun is a seg with the function pun. The attribute resp names who "
    "labelled a word, cert is the model's score where the label is the model's, and ana points to the source domain. "
    "Kinds and source domains are the coders' where they gave one, and else the model's. Attributes with the prefix "
    "tropes are the model's. The words of one phrasal verb, compound or idiom have the same unitRange, and all but "
    "one are not counted. A word's type is its Universal Dependencies part of speech."
)


def pieces(study: Study, filters: Filters) -> Iterator[str]:
    """Yield the file, a sentence at a time."""
    return _Corpus(study, filters).pieces()


class _Corpus:
    def __init__(self, study: Study, filters: Filters) -> None:
        self.study, self.filters = study, filters
        self.coders = {name: f"coder{number}" for number, name in enumerate(study.coders(), start=1)}
        self.domains: dict[str, str] = {}

    def pieces(self) -> Iterator[str]:
        yield '<?xml version="1.0" encoding="UTF-8"?>\n'
        yield '<TEI xmlns="http://www.tei-c.org/ns/1.0" xmlns:tropes="urn:tropes">\n'
        yield from self._header()
        yield "<text>\n<group>\n"
        for reading in self.study.readings(self.filters):
            yield from self._text(reading)
        yield "</group>\n"
        if self.domains:
            yield '<back><div1 type="domains"><p><interpGrp type="domain">\n'
            yield from (f'<interp xml:id="{key}">{_safe(name)}</interp>\n' for name, key in self.domains.items())
            yield "</interpGrp></p></div1></back>\n"
        yield "</text>\n</TEI>\n"

    def _header(self) -> Iterator[str]:
        yield f"<teiHeader>\n<fileDesc>\n<titleStmt>\n<title>{_safe(self.study.path.stem)}</title>\n"
        models = ", ".join(model.name for model in self.study.provenance.within(self.filters).models.values())
        yield f'<respStmt xml:id="model"><resp>Automatic labels</resp><name>{_safe(models)}</name></respStmt>\n'
        for name, key in self.coders.items():
            yield f'<respStmt xml:id="{key}"><resp>Coding</resp><name>{_safe(name)}</name></respStmt>\n'
        yield "</titleStmt>\n<publicationStmt><p>Exported by tropes.</p></publicationStmt>\n<sourceDesc>\n"
        for entry in self.study.documents(self.filters):
            notes = "".join(f'<note n="{_safe(name)}">{_safe(value)}</note>' for name, value in entry.metadata.items())
            yield f'<bibl xml:id="source{entry.id}"><title>{_safe(entry.name)}</title>{notes}</bibl>\n'
        yield "</sourceDesc>\n</fileDesc>\n<encodingDesc><editorialDecl>\n"
        yield f"<p>{_safe(describe_marks(self.study, self.filters))}</p>\n<p>{_PRACTICE}</p>\n"
        yield "</editorialDecl></encodingDesc>\n</teiHeader>\n"

    def _text(self, reading: Reading) -> Iterator[str]:
        entry = reading.entry
        yield f'<text xml:id="d{entry.id}" n="{_safe(entry.name)}" decls="#source{entry.id}">\n<body><div1><p>\n'
        for number, starts_paragraph, units in sentences(reading):
            words = "".join(self._unit(unit) + " " * unit.has_space_after for unit in units)
            yield "</p><p>\n" * (starts_paragraph and number > 1) + f'<s n="{number}">{words.rstrip()}</s>\n'
        yield "</p></div1></body>\n</text>\n"

    def _unit(self, unit: Unit) -> str:
        content = escape(unit.form, quote=False)
        if not (word := unit.word):
            return f'<c type="{"PUN" if unit.is_punctuation else "SYM"}">{content}</c>'
        if unit.pun and unit.pun.marked:
            content = f'<seg function="pun"{self._source(unit.pun.verdict, unit.pun.score)}>{content}</seg>'
        if word.marked:
            details = _KINDS.get(word.kind or "", 'type="met"') + self._source(word.verdict, word.score)
            if word.domain:
                key = self.domains.setdefault(word.domain, f"domain{len(self.domains) + 1}")
                details += f' ana="#{key}"'
            content = f'<seg function="mrw" {details}{_extensions(word, unit.paraphrase)}>{content}</seg>'
        pos = f' type="{word.pos}"' if word.pos else ""
        rejected = self._source(word.verdict, None) if word.verdict.label is False else ""
        possible = f' tropes:possiblePun="{unit.pun.score:.4f}"' if unit.pun and unit.pun.possible else ""
        return f'<w lemma="{_safe(word.lemma)}"{pos}{rejected}{possible}>{content}</w>'

    def _source(self, verdict: Verdict, score: float | None) -> str:
        if verdict.label is None:
            return f' resp="#model" cert="{score:.4f}"'
        names = {one.coder for one in verdict.decisions if one.label == verdict.label}
        pointers = " ".join(f"#{key}" for name, key in self.coders.items() if name in names)
        return f' resp="{pointers}"'


def _extensions(word: CodedWord, paraphrase: str | None) -> str:
    """Write what TEI has no attribute for."""
    values = {"salience": None if word.salience is None else f"{word.salience:.4f}", "signal": word.signal}
    values |= {"targetDomain": word.target_domain, "paraphrase": paraphrase}
    if unit := word.unit:
        values |= {"unit": unit.lemma, "unitKind": unit.kind, "unitRange": f"{unit.start}:{unit.end}"}
        values["counted"] = None if word.counted else "false"
    return "".join(f' tropes:{name}="{_safe(value)}"' for name, value in values.items() if value)


def _safe(text: str) -> str:
    return text if text.isalnum() else escape(one_line(text))
