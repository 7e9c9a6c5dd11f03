import pytest

from tropes.lexicon.lemmas import lemmatize, settle_lemmas

FORMS = {
    "VERB": "soared>soar hoped>hope hopped>hop sank>sink undertaken>undertake buries>bury dying>die tied>tie "
    "travelled>travel falling>fall argued>argue agreed>agree need>need evaporated>evaporate focused>focus "
    "crushes>crush sing>sing singing>sing was>be echoes>echo man-made>man-made co-operated>co-operate "
    "panicked>panic severed>sever plummeting>plummet hath>have doth>do art>be saith>say shalt>shall loveth>love "
    "cometh>come goeth>go seeth>see crieth>cry sitteth>sit knowest>know givest>give suggest>suggest rest>rest "
    "protest>protest invest>invest manifest>manifest gavest>give",
    "NOUN": "hopes>hope boxes>box crises>crisis wolves>wolf news>news nurseries>nursery postmen>postman glass>glass "
    "houses>house building>building 1970s>1970s brethren>brother",
    "ADV": "better>well sooner>soon never>never",
    "PROPN": "germans>german williams>williams us>us",
    "ADJ": "deeper>deep biggest>big bitter>bitter better>good his>he",
}


@pytest.mark.parametrize("pos", FORMS)
def test_inflections_give_their_lemma(pos):
    expected = dict(pair.split(">") for pair in FORMS[pos].split())

    assert {word: lemmatize(word, pos, {"deep", "big", "bit", "german"}.__contains__) for word in expected} == expected


def test_a_known_word_overrules_the_spelling_rules():
    assert lemmatize("movies", "NOUN", {"movie"}.__contains__) == "movie"


def test_a_word_without_a_part_of_speech_stays():
    assert lemmatize("flores", None, bool) == "flores"


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("she/PRON 's/VERB got/VERB wings/NOUN", "she have get wing"),
        ("she/PRON 's/PART flying/VERB", "she be fly"),
        ("Ann/PROPN 's/PART wings/NOUN", "ann 's wing"),
        ("we/PRON 'd/VERB never/ADV flown/VERB", "we have never fly"),
        ("we/PRON 'd/VERB fly/VERB", "we would fly"),
        ("a/DET glittering/VERB prize/NOUN", "a glittering prize"),
        ("by/ADP raising/VERB taxes/NOUN", "by raise tax"),
        ("the/DET rich/ADJ took/VERB money/NOUN", "the rich take money"),
    ],
)
def test_neighbours_settle_what_a_tag_leaves_open(tagged, expected):
    words, tags = zip(*(pair.split("/") for pair in tagged.split()), strict=True)
    words = [word.lower() for word in words]
    lemmas = [lemmatize(word, tag, bool) for word, tag in zip(words, tags, strict=True)]

    assert settle_lemmas(words, lemmas, tags) == expected.split()
