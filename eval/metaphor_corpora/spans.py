"""Reads the corpora that label one span of a sentence: LCC's metaphors and domains, and MAGPIE's idioms."""

import re
from collections import defaultdict
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from tropes.eval.metaphor_corpora.records import read_records
from tropes.files.reading import read_text

_SPLITS = ("train", "dev", "test")
_IDIOM_TOKEN = re.compile(r"ID[^\sA-Z]+ID")


class Span(NamedTuple):
    """A labelled stretch of a text, with a metaphor's domains or an idiom's name where those are known."""

    text: str
    start: int
    end: int
    is_figurative: bool
    domain: str | None = None
    target: str | None = None
    idiom: str = ""

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]


def read_lcc(data: Path) -> dict[str, list[Span]]:
    """Read LCC's `train`, `dev` and `test` spans, which are metaphors or not. No test text is in the other two."""
    return _without_tests(_detection(data), data)


def read_lcc_domains(data: Path) -> dict[str, list[Span]]:
    """Read LCC's source concepts, grouped into our domains.

    Their files give no span, so only the texts that have a single metaphor in `read_lcc`'s files are of use.
    """
    table = read_text(Path(__file__).with_name("lcc_domains.tsv")).splitlines()[1:]
    domains = {label: domain for label, _, domain in map(str.split, table)}
    spans = defaultdict(set)
    for span in (span for split in _detection(data).values() for span in split if span.is_figurative):
        spans[span.text].add(span)
    splits = {
        split: [
            next(iter(spans[text]))._replace(domain=domains[label])
            for text, label in read_records(_file(data, "lcc", "source", split), "text", "label")
            if len(spans[text]) == 1 and label in domains
        ]
        for split in _SPLITS
    }
    return _without_tests(splits, data)


def read_magpie(data: Path) -> dict[str, list[Span]]:
    """Read MAGPIE's `dev` and `test` rows whose span is known: where their plain and their marked form differ."""
    splits: dict[str, list[Span]] = {}
    for split in ("dev", "test"):
        forms = (
            read_records(_file(data, "magpie", form, split), "sentence_0", "label") for form in ("plain", "marked")
        )
        splits[split] = []
        for (text, label), (marked, _) in zip(*forms, strict=True):
            if token := _IDIOM_TOKEN.search(marked):
                start = len(commonprefix([text, marked[: token.start()]]))
                end = len(text) - len(commonprefix([text[::-1], marked[token.end() :][::-1]]))
                if start == token.start() < end and len(text) - end == len(marked) - token.end():
                    splits[split].append(Span(text, start, end, label == "0", idiom=token[0]))
    tests = {span.text for span in splits["test"]}
    return splits | {"dev": [span for span in splits["dev"] if span.text not in tests]}


def read_domain_checks() -> list[Span]:
    """Read the model-labelled metaphors from fiction and speeches, on which nothing is trained or tuned."""
    spans = []
    for line in read_text(Path(__file__).with_name("domain_checks.tsv")).splitlines()[2:]:
        text, source, target, _ = line.split("\t")
        start, end = text.index("*"), text.rindex("*") - 1
        spans.append(Span(text.replace("*", ""), start, end, True, source, None if target == "-" else target))
    return spans


def _detection(data: Path) -> dict[str, list[Span]]:
    splits: dict[str, list[Span]] = {split: [] for split in _SPLITS}
    for split, spans in splits.items():
        for text, place, label in read_records(_file(data, "lcc", "detection", split), "text", "span1", "label"):
            first, stop = map(int, re.findall(r"\d+", place))
            if words := list(re.finditer(r"\S+", text))[first:stop]:
                spans.append(Span(text, words[0].start(), words[-1].end(), label == "Metaphor"))
    return splits


def _without_tests(splits: dict[str, list[Span]], data: Path) -> dict[str, list[Span]]:
    files = [_file(data, "lcc", task, "test") for task in ("detection", "source")]
    tests = {text for path in files for (text,) in read_records(path, "text")}
    return {name: [one for one in spans if name == "test" or one.text not in tests] for name, spans in splits.items()}


def _file(data: Path, corpus: str, part: str, split: str) -> Path:
    if not (path := data / corpus / part / f"{split}.csv").is_file():
        raise FileNotFoundError(f"{data} has no {corpus}/{part}/{split}.csv. `tropes data` downloads it.")
    return path
