import csv
import io
import json
import logging
import re
import shutil
import sys
from typing import NamedTuple

import pytest

from tropes_apps.cli import main


class Outcome(NamedTuple):
    """How a command ended. `err` includes the message that it exited with."""

    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out.removeprefix("\ufeff"), newline="")))


@pytest.fixture
def command(monkeypatch, capfdbinary, tmp_path):
    """Run `tropes` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        for name in ("tropes", "tropes_apps"):  # The command sets these up for itself.
            monkeypatch.setattr(logging.getLogger(name), "handlers", [])
            monkeypatch.setattr(logging.getLogger(name), "propagate", True)
        monkeypatch.setattr(sys, "argv", ["tropes", *map(str, arguments)])
        capfdbinary.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = (stream.decode() for stream in capfdbinary.readouterr())
        code = ending.value.code
        return Outcome(1, out, f"{err}{code}\n") if isinstance(code, str) else Outcome(code or 0, out, err)

    return run


@pytest.fixture(scope="session")
def tiny_models(tiny_basicbert, tiny_dann, tiny_pun_gloss, tiny_wordnet):
    """The arguments of `tropes.analyze` that choose the tiny models."""
    folders = {"model": tiny_basicbert, "pun_model": tiny_dann, "gloss_model": tiny_pun_gloss, "wordnet": tiny_wordnet}
    return {name: str(folder) for name, folder in folders.items()}


@pytest.fixture(scope="session")
def tiny_options(tiny_models):
    """The same as options of `tropes analyze`."""
    return [f"--{name.replace('_', '-')}={folder}" for name, folder in tiny_models.items()]


@pytest.fixture
def analyze(command, tiny_options, tiny_senses):
    """Run `tropes analyze` on the tiny models."""
    return lambda *arguments: command("analyze", *tiny_options, f"--sense-model={tiny_senses}", *arguments)


@pytest.fixture(scope="session")
def marked():
    """Make an annotated document from a text with `[metaphors]` and `{puns}`, without a model."""
    from tropes.text.document import Document
    from tropes.text.findings import Metaphor, Pun, PunMeaning, PunSense

    def make(text, *, source="essay.txt", **details):
        document = Document(re.sub(r"[][{}]", "", text), source, source)
        end, opened = 0, []
        for character in text:
            if character in "[{":
                opened.append(end)
            elif character in "]}":
                start = opened.pop()
                word = document.text[start:end]
                place = {"word": word, "start": start, "end": end, "score": 0.9}
                if character == "]":
                    usual = {"pos": "VERB", "novelty": -0.25, "lemma": word.lower()}
                    document.metaphors.append(Metaphor(**place | usual | details.get(word, {})))
                else:
                    senses = [PunSense(word, "", gloss, 0.5) for gloss in ("one meaning", "another meaning")]
                    document.puns.append(Pun(**place, meaning=PunMeaning("homographic", senses)))
            else:
                end += 1
        return document

    return make


@pytest.fixture(scope="session")
def browser():
    """One headless Chromium for all the tests of a process."""
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("needs Chromium on the PATH: apt install chromium")
    unwanted = ("gpu", "background-networking", "component-update", "sync", "quic")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=[f"--disable-{one}" for one in unwanted])


@pytest.fixture(scope="module")
def tab(browser):
    """One for all of a file's tests, since a new one costs more than most of them."""
    with browser.new_page() as tab:
        tab.on("pageerror", lambda error: tab.errors.append(error.stack))
        tab.on("console", lambda message: "status of 400" in message.text or tab.errors.append(message.text))
        tab.on("request", lambda request: tab.urls.append(request.url))
        yield tab


@pytest.fixture
def page(tab):
    """The tab, with the `urls` that it asks for. A script's error or a breach of the page's policy fails the test."""
    tab.errors, tab.urls = [], []
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(media="screen", color_scheme="light")
    yield tab
    assert tab.errors == []
