import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tropes.lexicon.sense_index import SenseIndex
from tropes.lexicon.two_bits import pack, unpack
from tropes.lexicon.wordnet import definition, load_wordnet, synset_of


def test_a_word_has_the_senses_and_counts_of_wordnet(tiny_index):
    senses = tiny_index.senses("Point")

    assert [sense.key for sense in senses] == [
        "point%1:06:00::",
        "point%1:06:01::",
        "point%1:06:02::",
        "point%2:35:00::",
    ]
    assert [sense.uses for sense in senses] == [3, 2, 1, 3]
    assert tiny_index.senses("point", "v") == senses[3:]
    assert [sense.lemma for sense in tiny_index.senses("point out")] == ["point out"]
    assert tiny_index.synonyms(senses[0]) == ["tip"]
    assert tiny_index.label(senses[0]) == "tip"


def test_forms_lead_to_their_lemmas(tiny_index):
    assert tiny_index.bases("sank") == [("sink", "v")]
    assert tiny_index.bases("sails") == [("sail", "n"), ("sail", "v")]
    assert tiny_index.bases("sharper") == [("sharp", "a")]
    assert tiny_index.bases("poin") == []


def test_an_adjective_is_found_by_the_key_of_another_edition(tiny_index):
    assert tiny_index.find("sharp%5:00:01:smart:00").key == "sharp%3:00:01::"
    assert tiny_index.find("sharp%5:00:07:smart:00") is None


@given(word=st.text())
def test_any_text_can_be_looked_up(tiny_index, word):
    assert all(tiny_index.senses(*base) for base in tiny_index.bases(word))
    assert all(sense.lemma == word.lower().replace("_", " ") for sense in tiny_index.senses(word))
    assert (found := tiny_index.find(word)) is None or found.key == word


def test_an_index_is_saved_whole_and_damage_is_noticed(tiny_index, tmp_path):
    tiny_index.save(path := tmp_path / "index.npz")
    senses = tiny_index.senses("hook")

    for copy in (SenseIndex.load(path), pickle.loads(pickle.dumps(tiny_index))):
        assert copy.senses("hook") == senses
        assert np.array_equal(copy.vectors(senses), tiny_index.vectors(senses))
    data = path.read_bytes()
    for damaged in (b"", data[: len(data) // 2], data[:80] + bytes(40) + data[120:]):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="is damaged"):
            SenseIndex.load(path)


def test_two_bits_keep_the_direction_of_a_vector():
    vectors = np.random.default_rng(0).normal(size=(200, 64)) * np.linspace(2, 1, 64)
    packed, scales = pack(vectors)
    restored = unpack(packed) * scales
    cosines = (vectors * restored).sum(axis=1) / np.linalg.norm(vectors, axis=1) / np.linalg.norm(restored, axis=1)

    assert packed.shape == (200, 16)
    assert cosines.mean() > 0.93


@pytest.mark.parametrize(
    "left", ["in uproar; ; ; - A. Writer", "in uproar; ; ;", "in uproar:", "in uproar; - A. Writer; - Another"]
)
def test_a_definition_keeps_nothing_of_its_examples(left):
    class Synset:
        def definition(self):
            return left

    assert definition(Synset()) == "in uproar"


def test_a_key_leads_to_its_definition_or_to_none(tiny_wordnet):
    wordnet = load_wordnet(tiny_wordnet)

    assert definition(synset_of(wordnet, "hook%1:06:01::")) == "the catchy bit of a song"
    assert synset_of(wordnet, "hook%1:06:09::") is None
