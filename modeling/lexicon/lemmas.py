"""A word's dictionary form, by English spelling rules, so that an exported model needs no further package."""

from collections.abc import Callable, Sequence

import regex

from .irregular import ANY_TAG, IRREGULAR, PRONOUNS

Known = Callable[[str], bool]

_PREFIXED = regex.compile(r"(fore|for|inter|mis|out|over|re|under|un|up|with|.+-)(?!lay$|are$|bound$)(.{3,})")
_NO_PLURAL = regex.compile(
    r"(?:ss|us|sis|tis|[nx]is(?<!taxis|kinis)|(?<!top|crit|tact|lyr|rel|clin|fabr|hol|ist|ton|med)ics|stairs)$"
    r"|^(?:news|series|means|species|lens|gas|bias|chaos|canvas|ethos|christmas|clothes|headquarters|thanks|remains|earnings"
    r"|riches|outskirts|surroundings|jeans|trousers|scissors|odds|goods|auspices|precis|statistics|binoculars|.{0,2})$"
    r"|(?:\ds|-series|(?:^[a-z]{2,4}|back|after)wards|.selves)$"
)
_NO_COMPARISON = regex.compile(
    r"other|inner|outer|upper|former|latter|bitter|proper|eager|sheer|super|tender|utter|sober|clever|slender|under"
    r"|over|n?either|modest|honest|earnest|elder|eldest|sinister|premier|silver|counter|rubber|lesser"
)
_COMPOUND_ADJECTIVE = regex.compile(r"(?!(?:co|re|de|pre|over|under|out|cross|double)-).+-.+")
_NO_VERB = regex.compile(r"including|according|darling|outstretched|unsmiling|disused|shortcoming")
_NAME_OF_A_GROUP = regex.compile(r"...(?:i[ac]ns|[ic]ans|mans|ists|crats|ives|lis|ites|(?<!t)ies)$|^(?:tories|nazis)$")
_ARCHAIC = regex.compile(r"(?<=[aeiouy].*)e(?:th|st)$")
_NOT_ARCHAIC = regex.compile(
    r"(?:^(?:re)?|ar|inte|c|w)rest$|(?:^(?:re)?|at|con|de|pro)test$|(?:sug|con|di|in)gest$"
    r"|(?:^|in|di|har)vest$|(?:quest|fest|molest|priest|tempest|forest|^[bjn]est|^guest|^teeth)$"
)
_AFTER_HAS = frozenset({"got", "been", "had", "gone", "come", "become", "happened"})
_NEVER_OWNERS = frozenset({"it", "he", "she", "that", "there", "here", "what", "who", "where", "how"})
_DETERMINERS = frozenset({"a", "an", "the", "no", "any", "some", "every", "my", "your", "his", "its", "our", "their"})
_CONSONANT = "(?:[^aeiou]|qu)"
_DROPPED_E = regex.compile(
    rf"(?:[vcu]|[^z]z|[^s]s|[^n]g|(?:[hr]a|e|[hrw]i|[^hr]u|sp[o])ng|[bcdfgkptzy]l|[bt]r|[cm]reat|meat|[iu]at|[ae]th|ooth"
    rf"|[htw]ast|(?:^|{_CONSONANT})(?:a[bdkmprtl]|i[bdklmnrp]|o[bdkt]|u[bdklmnrt]|ed|yp)|^{_CONSONANT}*[aiou][bdklmnprt]"
    rf"|(?:pl|st|gn|sc|ad)or|(?:[cvn]|wr)it|com|[lp]et|(?:dh|rf|rsev)er|^unit|gui[dl]|suad|^ow|^ey|^dy|^ach)$"
)
_NO_DROPPED_E = regex.compile(
    r"(?:focus|bias|murmur|.[aeiou].al|pilot|pivot|combat|velop|[km]et|^sever|[aeiou]..om(?<!com))$"
)
_DOUBLED = regex.compile(
    r"..([bdgkmnprtv])\1$|(?:[aeiou].+(?:[^stwp]e|[^cfth]a)|[aeiou][bdnv]e|[ms]pe|xpe|[oe]pe|tro|fue|nse|owe)ll$"
)


def lemmatize(word: str, pos: str | None, is_known: Known) -> str:
    """Return the lemma of a word.

    Args:
        word: In lower case, with straight quotes.
        pos: Its universal part of speech. Without one it stays as it is.
        is_known: Whether a string is a word. It decides where the rules leave a choice.
    """
    forms = IRREGULAR.get(pos or "", {})
    if word in forms:
        return forms[word]
    if pos and word in ANY_TAG:
        return ANY_TAG[word]
    if pos == "NOUN":
        return _singular(word, is_known)
    if pos == "PROPN" and _NAME_OF_A_GROUP.search(word):  # "Germans", but not "Williams"
        return base if is_known(base := _singular(word, is_known)) else word
    if pos == "VERB":
        if _COMPOUND_ADJECTIVE.fullmatch(word) and not word.endswith("s") or _NO_VERB.fullmatch(word):
            return word
        parts = _PREFIXED.fullmatch(word)
        return parts[1] + forms[parts[2]] if parts and parts[2] in forms else _infinitive(word, is_known)
    if pos == "ADJ" and (ending := regex.search(r"(?<=...)e(?:r|st)$", word)) and not _NO_COMPARISON.fullmatch(word):
        return next(filter(is_known, _bases(word[: ending.start()])), word)
    return PRONOUNS.get(word, word) if pos and pos != "PROPN" else word


def settle_lemmas(words: Sequence[str], lemmas: Sequence[str], tags: Sequence[str | None]) -> list[str]:
    """Mend those of a passage's lemmas that a word and its tag cannot decide.

    `'s` and `'d` may be forms of "have", and a participle before its noun is an adjective, as in MIPVU.

    Args:
        words: In lower case, with straight quotes.
        lemmas: What `lemmatize` gives for each.
        tags: Each word's universal part of speech.
    """
    settled = list(lemmas)
    for index, (word, tag) in enumerate(zip(words[:-1], tags[:-1], strict=True)):
        before, tag_before = (words[index - 1], tags[index - 1]) if index else (".", "PUNCT")
        if word in ("'s", "'d") and tag and before != "let":
            after = index + 1 + (tags[index + 1] == "ADV" and index + 2 < len(words))
            is_past = tags[after] == "VERB" and words[after] != lemmas[after] and not words[after].endswith("ing")
            has_object = after + 1 < len(words) and tags[after + 1] in ("DET", "PRON")
            if words[after] in _AFTER_HAS or (is_past and (word == "'d" or has_object)):
                settled[index] = "have"
            elif word == "'s" and (before in _NEVER_OWNERS or tags[after] in ("DET", "ADP") or words[after] == "going"):
                settled[index] = "be"
        elif tag == "VERB" and tags[index + 1] in ("NOUN", "ADJ") and word.endswith(("ing", "ed", "en", "wn")):
            # After a preposition, "-ing" is more often a gerund: "by raising taxes".
            is_governed = tag_before == "ADP" and before != "that" and not word.endswith("ing")
            if before in _DETERMINERS or tag_before == "ADJ" or is_governed:
                settled[index] = word
    return settled


def _infinitive(word: str, is_known: Known) -> str:
    if word.endswith("eed"):
        return word[:-1] if regex.search(r"(?:agr|decr|^fr|ant|[fh]er|^t|^kn)eed$", word) else word
    if (ending := _ARCHAIC.search(word)) and not _NOT_ARCHAIC.search(word):
        stem = word[: ending.start()]
        base = stem + "e" if stem in ("se", "fle", "agre") else _first_known(_bases(stem), is_known)
        return (
            IRREGULAR["VERB"].get(base, base) if word.endswith("st") and base != "lay" else base
        )  # "gavest" is a past tense.
    if ending := regex.search(r"(?<=[aeiouy].*)(?:ed|ing)$", word):
        return _first_known(_bases(word[: ending.start()]), is_known)
    return _without_s(word, is_known) if regex.search(r"..[^su]s$", word) else word


def _bases(stem: str) -> list[str]:
    """What a stem was before an ending with a vowel, the likeliest first."""
    if regex.search(r"(?:ffi|ani|imi|roli)ck$", stem):
        return [stem[:-1]]
    if stem.endswith("i"):
        return [stem + "e"] if len(stem) < 3 else [stem[:-1] + "y", stem]
    if _DOUBLED.search(stem):
        return [stem[:-1], stem]
    if _DROPPED_E.search(stem) and not _NO_DROPPED_E.search(stem):
        return [stem + "e"] if regex.search(r"(?:[vu]|th|^..|unit|slid)$", stem) else [stem + "e", stem]
    return [stem] if regex.search(r"(?:ee|ss|ll|[wxyo]|ck|ing)$", stem) else [stem, stem + "e"]


def _singular(word: str, is_known: Known) -> str:
    if word.endswith("men") and not regex.search(r"(?:^[ao]|speci|abdo|acu|regi|^se|sta)men$", word):
        return word[:-3] + "man"
    return _without_s(word, is_known) if word.endswith("s") and not _NO_PLURAL.search(word) else word


def _without_s(word: str, is_known: Known) -> str:
    bases = [word[:-1]]
    if regex.search(r"..ies$", word):
        bases.insert(0, word[:-3] + "y")
    elif regex.search(
        r"(?:ss|sh|(?<!^a|da|ni)ch|x|zz|(?:ch|..[^h])o|[^aof]us(?<!^us|abus|xcus)|^gas|lens|ias)es$", word
    ):
        bases.insert(0, word[:-2])
    return _first_known(bases, is_known)


def _first_known(bases: list[str], is_known: Known) -> str:
    return next(filter(is_known, bases), bases[0])
