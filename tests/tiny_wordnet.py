"""Writes a WordNet database of a few words, with glosses made up for these tests."""

SYNSETS = {
    "noun": [
        (["point", "tip"], "the sharp end of a thing"),
        (["point"], "what an argument is meant to show"),
        (["point"], "one unit in the score of a game"),
        (["boat"], "a small craft for the water"),
        (["sail"], "a sheet that catches the wind"),
        (["sale"], "a time of low prices in a shop"),
        (["sink"], "a basin with a tap"),
        (["oxygen"], "the gas that lungs take in"),
        (["hook"], "a bent piece of metal"),
        (["hook"], "the catchy bit of a song"),
    ],
    "verb": [
        (["point"], "show the way with a finger"),
        (["point_out"], "draw notice to a fact"),
        (["sink"], "go down under water"),
        (["sink"], "lose all hope or worth"),
        (["sail"], "travel by wind over water"),
    ],
    "adj": [(["sharp"], "able to cut"), (["sharp"], "quick of mind")],
    "adv": [(["off_the_hook"], "no longer in trouble")],
}
_CODES = {"noun": ("n", 1, 6), "verb": ("v", 2, 35), "adj": ("a", 3, 0), "adv": ("r", 4, 2)}


def make_wordnet(folder):
    """Write the files that Debian's packages hold. A key looks like `point%1:06:01::`, counting from 00."""
    folder.mkdir(parents=True, exist_ok=True)
    sense_index = []
    for name, synsets in SYNSETS.items():
        pos, digit, lexfile = _CODES[name]
        data, offsets = "", {}
        for lemmas, gloss in synsets:
            words = []
            for lemma in lemmas:
                number = len(offsets.setdefault(lemma, []))
                offsets[lemma].append(f"{len(data):08d}")
                words.append(f"{lemma} {number:x}")
                sense_index.append(
                    f"{lemma}%{digit}:{lexfile:02d}:{number:02d}:: {len(data):08d} {number + 1} {3 - number}\n"
                )
            data += f"{len(data):08d} {lexfile:02d} {pos} {len(lemmas):02x} {' '.join(words)} 000 | {gloss}  \n"
        index = "".join(
            f"{lemma} {pos} {len(own)} 0 {len(own)} 0 {' '.join(own)}  \n" for lemma, own in sorted(offsets.items())
        )
        (folder / f"data.{name}").write_text(data, newline="\n")
        (folder / f"index.{name}").write_text(index, newline="\n")
        (folder / f"{name}.exc").write_text("sank sink\n" if name == "verb" else "")
    (folder / "index.sense").write_text("".join(sorted(sense_index)))
    return folder
