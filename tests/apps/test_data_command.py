import io
import re
import zipfile
from pathlib import Path

import nltk
import pytest
import tiny_corpora
from github_stand_in import serving

from tropes.eval import sources
from tropes.eval.metaphor_corpora import read_vua20
from tropes.eval.metaphor_corpora.garbled import garble
from tropes.eval.metaphor_corpora.spans import read_lcc_domains
from tropes.eval.semcor import read_semcor
from tropes.eval.semeval import read_semeval
from tropes.lexicon import wordnet
from tropes.lexicon.download import sha256

PINNED = [(corpus, file) for corpus in sources.TERMS for file in sources.pinned_files(corpus)]
TRAIN = "vuamc_corpus_train.csv"


def zipped(folder, name):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path in folder.rglob("*.*"):
            archive.write(path, f"{name}/{path.relative_to(folder)}")
    return packed.getvalue()


@pytest.fixture
def github(monkeypatch, tmp_path, tiny_wordnet):
    """Serves made-up corpora and WordNet at the real ones' addresses, to a machine that has none."""
    made = tiny_corpora.make_semcor(tiny_corpora.make_vua20(tmp_path / "made"))
    tiny_corpora.make_semeval(tiny_corpora.make_span_corpora(made))
    (tmp_path / "nltk").mkdir()
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk")])
    monkeypatch.setattr(wordnet, "SYSTEM_FOLDERS", ())
    with serving(monkeypatch) as server:
        pins = []
        for corpus, file in PINNED:
            if path := sources.find_pinned(made, file, corpus):
                server.put(file, path.read_bytes())
                pins.append((corpus, file._replace(expected=file.measure(path.read_bytes()))))
        monkeypatch.setattr(sources, "pinned_files", lambda name: [file for corpus, file in pins if corpus == name])
        for name, folder in (("SEMCOR", made / "corpora/semcor"), ("WORDNET", tiny_wordnet)):
            file = getattr(sources, name)
            server.put(file, data := zipped(folder, file.name.removesuffix(".zip")))
            monkeypatch.setattr(sources, name, file._replace(expected=sha256(data)))
        yield server


def names(github):
    return [path.rpartition("/")[2] for path, _ in github.asked]


def test_one_command_makes_a_folder_that_the_readers_read(github, command, tmp_path):
    done = command("data", "new/corpora")

    assert done.status == 0, done.err
    assert "NON-COMMERCIAL" in done.out
    assert read_vua20(tmp_path / "new/corpora")["test"][:] == read_vua20(tmp_path / "made")["test"][:]
    assert len(read_semeval(tmp_path / "new/corpora")["detection"]) == 40
    assert read_lcc_domains(tmp_path / "new/corpora") == read_lcc_domains(tmp_path / "made")
    assert len(read_semcor()) == 10
    assert wordnet.find_wordnet().name == "wordnet31.zip"
    asked = len(github.asked)
    assert (command("data", "new/corpora").status, len(github.asked)) == (0, asked)


def test_a_run_that_was_cut_goes_on_from_that_file(github, command, tmp_path):
    github.faults["vuamc_corpus_test.csv"] = "cut"

    cut = command("data", "corpora", "--only", "VUA20")

    assert cut.status == 1
    assert "vuamc_corpus_test.csv could not be fetched" in cut.err
    assert [path.name for path in (tmp_path / "corpora/vua20").iterdir()] == [TRAIN]
    github.faults.clear()
    assert command("data", "corpora", "--only", "vua20").status == 0
    assert names(github) == [TRAIN, *["vuamc_corpus_test.csv"] * 2, "all_pos_tokens_test_gold_labels.csv"]


def test_a_changed_label_fails_the_check(github, command, tmp_path):
    github.files = {path: data.replace(b"M_", b"", 1) for path, data in github.files.items()}

    refused = command("data", "corpora")

    assert (refused.status, list((tmp_path / "corpora").iterdir())) == (1, [])
    assert f"{TRAIN} that fails its check" in refused.err


def test_a_users_differing_file_is_neither_replaced_nor_hidden(github, command, tmp_path):
    own = tmp_path / "corpora/clone/data" / TRAIN
    tiny_corpora.write_csv(own, [("txt_id", "sentence_id", "sentence_txt"), ("mine", 1, "Hopes M_sank")])

    done = command("data", "corpora", "--only", "vua20")

    assert done.status == 1
    assert "left as they are: corpora/clone/data" in done.err
    assert [len(rows) for rows in read_vua20(tmp_path / "corpora").values()] == [1, 6]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["corpora", "--licences"], 0, "CC BY 4.0"),
        (["corpora", "--only", "vua21"], 1, "no corpus 'vua21'"),
        (["made/vua20/" + TRAIN], 1, "is a file"),
    ],
)
def test_what_fetches_nothing(github, command, tmp_path, arguments, status, said):
    done = command("data", *arguments)

    assert (done.status, github.asked, (tmp_path / "corpora").exists()) == (status, [], False)
    assert said in done.out + done.err


@pytest.mark.parametrize(("corpus", "file"), [pin for pin in PINNED if pin[0] != "novelty"])
def test_each_pin_fits_the_corpus_and_not_a_cut_copy(data, corpus, file):
    whole = sources.find_pinned(data, file, corpus).read_bytes()

    assert file.matches(whole)
    assert not file.matches(whole.rstrip(b' \r\n"]}')[:-20])


def test_the_check_does_not_depend_on_encoding_quotes_or_line_ends():
    clean = "a,1,‘ It M_sank £9 … ’\n"
    mirrored = garble('"a","1","‘ It M_sank £9 … ’"\r\n')

    assert sources.letters(clean.encode()) == sources.letters(mirrored.encode("cp1252"))


def test_the_manual_reads_what_was_fetched(github, command):
    manual = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
    (block,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    command("data", "corpora")

    exec(block, names := {})

    assert (len(names["vua"]["test"]), len(names["puns"]["location"])) == (6, 20)
