import pytest
from hypothesis import given
from hypothesis import strategies as st

from tropes.lexicon.hyphens import rejoin
from tropes.lexicon.inflection import stem
from tropes.pun_text import find_word, read_units, spell_units, split_passages, split_runs
from tropes.text.document import Document
from tropes.text.sentences import split_sentences
from tropes.text.windows import split_windows
from tropes.text.words import is_word, normalize, split_words

AWKWARD = st.lists(
    st.sampled_from([*"an't’s.?!\"-_ \t\n\r5£", "\u200b", "\u0301", "\xa0", "👍", "Mr", "\x1c", "\ud800", "ʼ"])
).map("".join)
TEXTS = st.one_of(st.text(), AWKWARD)


def words(text):
    return [word.text for word in split_words(text)]


def spelled(text):
    return "".join(spell_units(read_units(text)))


def passages(text):
    return [[" ".join(unit.form for unit in run) for run in split_runs(one)] for one in split_passages(text)]


@given(TEXTS)
def test_words_cover_every_visible_character_once(text):
    found = split_words(text)

    assert all(text[word.start : word.end] == word.text for word in found)
    assert "".join("".join(word.text for word in found).split()) == "".join(text.split())


@given(TEXTS)
def test_sentences_hold_every_word_in_order(text):
    assert [word for sentence in split_sentences(text) for word in sentence] == split_words(text)


@given(st.lists(st.integers(1, 30), max_size=80), st.integers(1, 60))
def test_windows_keep_each_item_once_and_stay_within_the_limit(sizes, limit):
    windows = split_windows(sizes, limit=limit)

    assert [index for window in windows for index in window.keep] == list(range(len(sizes)))
    assert all(set(keep) <= set(read) for read, keep in windows)
    assert all(len(read) == 1 or sum(sizes[index] for index in read) <= limit for read, _ in windows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't", ["do", "n't"]),
        ("do n't", ["do", "n't"]),
        ("She’ll go", ["She", "’ll", "go"]),
        ("a laid-back o'clock", ["a", "laid-back", "o'clock"]),
        ("£5,000.50, e.g. Mr. Low", ["£5,000.50", ",", "e.g.", "Mr.", "Low"]),
        ("the 's' sound", ["the", "'", "s", "'", "sound"]),
        ("_very_ well--no", ["_", "very", "_", "well", "--", "no"]),
        ("cafe\u0301 hy\xadphen\u200b", ["cafe\u0301", "hy\xadphen", "\u200b"]),
    ],
)
def test_words_are_split_as_the_corpus_splits_them(text, expected):
    assert words(text) == expected


@given(TEXTS, st.integers(0, 12))
def test_passages_are_whole_sentences_within_the_limit(text, limit):
    sentences, passages = list(split_sentences(text)), list(group_sentences(text, words=limit))

    assert [word for passage in passages for word in passage] == split_words(text)
    assert {passage[0] for passage in passages} <= {sentence[0] for sentence in sentences}
    assert all(len(passage) <= limit or passage in sentences for passage in passages)


def group_sentences(text, *, words):
    return [sum(passage, []) for passage in Document(text).passages(words=words)]


def test_a_passage_ends_at_its_limit_or_a_blank_line():
    passages = group_sentences("Go on. Sit.\nEat. Drink.\n\nSleep.", words=7)

    assert [" ".join(word.text for word in one) for one in passages] == ["Go on . Sit . Eat .", "Drink .", "Sleep ."]


def test_invisible_differences_are_normalised_away():
    assert [normalize(word) for word in ("cafe\u0301", "hy\xadphen", "n’t", "…", "--", "ﬁne")] == (
        ["café", "hyphen", "n't", "...", "—", "fine"]
    )
    assert not any(map(is_word, ["👍", "…", "\u200b", "ʼ"]))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It rained. We left.", 2),
        ("It rained\r\nall day.", 1),
        ("A heading\r\n\r\nIts text", 2),
        ("“Stop!” she cried. “Why?” He knew.", 3),
        ("Dr. Low came at 3.30 p.m. with J. Smith.", 1),
    ],
)
def test_sentence_ends(text, count):
    assert len(list(split_sentences(text))) == count


@pytest.mark.parametrize("text", ["a." * 10_000 + "b", "a" * 300_000 + "\xadb"], ids=["initials", "soft hyphen"])
def test_text_on_which_a_pattern_could_backtrack_for_many_minutes(text):
    assert "".join(map(rejoin, words(text))) == text


def test_a_word_takes_only_so_many_clitics():
    assert [unit.form for unit in read_units("I shouldn't've")] == ["i", "shouldn't've"]
    assert max(len(unit.form) for unit in read_units("a" + "'s" * 1000)) < 200


def test_inflections_share_a_stem():
    assert {stem(word) for word in ("charge", "Charges", "charged", "charging")} == {"charg"}
    assert {stem(word) for word in ("fly", "flies", "flying")} == {"fli"}
    assert stem("stopped") == stem("stop") != stem("stoop")


@pytest.mark.parametrize(
    "typed",
    [
        "' ' I don ' t like well - worn hats , ' ' said the hatter ' s son .",
        "“I don’t like well-worn hats,” said the hatter’s son.",
        "i don't like well-worn hats, said the hatter's son",
        "I DO N'T LIKE\nWELL-WORN HATS , said the hatter 's son! 🎩",
    ],
)
def test_all_ways_of_typing_a_joke_read_alike(typed):
    assert spelled(typed) == " I don't like well - worn hats, said the hatter's son."


@given(TEXTS)
def test_every_word_of_a_text_is_in_a_run_at_its_own_offsets(text):
    units = {unit for one in split_passages(text) for run in split_runs(one) for unit in run if unit.is_word}

    assert all(is_word(text[unit.start : unit.end]) for unit in units)
    assert bool(units) == any(unit.is_word for unit in read_units(text))


def test_listed_jokes_are_separate_passages_but_a_question_keeps_its_answer():
    text = "One joke.\nanother joke!\nwhy so?\nBecause it is\nwrapped.\n\nThe last"

    assert passages(text) == [
        ["one joke ."],
        ["another joke ."],
        ["why so ? because it is wrapped .", "because it is wrapped ."],
        ["the last"],
    ]


def test_a_long_passage_is_judged_by_sentences_and_short_pairs():
    long = " ".join(["word"] * 30) + "."

    (runs,) = passages(f"{long} Why is it so? It just is. {long}")

    assert sorted(runs, key=len)[:3] == ["it just is .", "why is it so ?", "why is it so ? it just is ."]
    assert len(runs) == 5


def test_a_joke_is_read_as_it_is_alone_whatever_stands_beside_it():
    joke, dull = "I sell boats. Business is sinking.", "The shop opens at nine."

    assert set(*passages(joke)) < set(*passages(f"{dull} {joke} {dull}"))


def test_a_repeated_word_means_its_later_occurrence():
    assert find_word("Point to the POINT's end, pointer.", "point") == (13, 18)
    assert find_word("They gave up, and give up now.", "give up") == (18, 25)
    with pytest.raises(ValueError, match="'poin' is not in the text"):
        find_word("The point.", "poin")
