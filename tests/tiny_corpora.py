"""Made-up corpora in the layouts of the public ones."""

import csv
import json
from xml.sax.saxutils import escape

from tiny import MARKED

NOUNS = ["cook", "judge", "pilot", "nurse", "clerk", "miner", "baker", "tutor", "mason", "guard"]
PUNS = {
    "homographic": ("The {} with a pin didn ' t see the point .", 11, "point%1:06:00::\tpoint%1:06:01::"),
    "heterographic": ("The {} got a boat in the sail .", 8, "sail%1:06:00::\tsale%1:06:00::"),
}


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def make_vua20(folder):
    """Twelve training texts and one test text of the same six sentences. The targets are the second words."""
    header = [("txt_id", "sentence_id", "sentence_txt")]
    sentences = [(number, line.replace("*", "M_")) for number, line in enumerate(MARKED, start=1)]
    train = [(f"t{text:02d}-part", *sentence) for text in range(12) for sentence in sentences]
    write_csv(folder / "vua20/vuamc_corpus_train.csv", header + train)
    write_csv(folder / "vua20/vuamc_corpus_test.csv", header + [("test-part", *one) for one in sentences])
    gold = [(f"test-part_{number}_2", int(line.split()[1].startswith("M_"))) for number, line in sentences]
    write_csv(folder / "vua20/all_pos_tokens_test_gold_labels.csv", [("id", "label"), *gold])
    return folder


def make_semeval(folder):
    """Ten puns and ten plain texts of each kind, and no folds.tsv."""
    folder = folder / "semeval/data/test"
    folder.mkdir(parents=True)
    for kind, (pattern, position, senses) in PUNS.items():
        puns = {f"{kind[:3]}_{number}": pattern.format(noun) for number, noun in enumerate(NOUNS, start=1)}
        plain = {f"{kind[:3]}_{number}": f"A {noun} is {kind} ." for number, noun in enumerate(NOUNS, start=11)}
        keys = {
            1: [f"{key}\t{int(key in puns)}" for key in puns | plain],
            2: [f"{key}\t{key}_{position}" for key in puns],
            3: [f"{key}_{position}\t{senses}" for key in puns],
        }
        for subtask, lines in keys.items():
            texts = "".join(
                f'<text id="{key}">'
                + "".join(f'<word id="{key}_{n}">{escape(word)}</word>' for n, word in enumerate(text.split(), 1))
                + "</text>"
                for key, text in (puns | plain if subtask == 1 else puns).items()
            )
            (folder / f"subtask{subtask}-{kind}-test.xml").write_text(f"<corpus>{texts}</corpus>")
            (folder / f"subtask{subtask}-{kind}-test.gold").write_text("\n".join(lines) + "\n")


def make_semcor(folder):
    """An NLTK data folder whose SemCor tags three senses of `point`."""
    tagged = folder / "corpora/semcor/brown1/tagfiles"
    tagged.mkdir(parents=True)
    for number, noun in enumerate(NOUNS):
        words = "".join(f'<wf cmd="ignore">{word}</wf>' for word in f"The {noun} at_last got the".split())
        point = f'<wf cmd="done" lemma="point" lexsn="1:06:0{number % 3}::">point</wf><punc>.</punc>'
        (tagged / f"br-a{number:02d}.xml").write_text(f'<s snum="1">{words}{point}</s>')
    return folder


def make_span_corpora(folder):
    """LCC, MAGPIE and the full VU Amsterdam corpus, to go with `make_vua20`. One LCC test text recurs in training."""
    for split, nouns in {"train": NOUNS[:5] + NOUNS[-1:], "dev": NOUNS[5:7], "test": NOUNS[7:]}.items():
        attacks, soarings = ([f"The {noun} {rest}" for noun in nouns] for rest in ("attacked taxes.", "soared."))
        rows = [(text, "[2, 3]", "Metaphor") for text in attacks] + [
            (text, "[2, 3]", "Non-metaphor") for text in soarings
        ]
        write_csv(folder / f"lcc/detection/{split}.csv", [("text", "span1", "label"), *rows])
        concepts = [(text, "[0, 4]", 11) for text in attacks] + [(attacks[0], "[0, 4]", 84)]
        write_csv(folder / f"lcc/source/{split}.csv", [("text", "span1", "label"), *concepts])
    for split, verb in (("dev", "grasped"), ("test", "grasps")):
        for form, idiom in (("plain", f"{verb} the nettle"), ("marked", "IDgraspthenettleID")):
            rows = [(f"The {noun} {idiom} at last .", int(number > 6)) for number, noun in enumerate(NOUNS)]
            write_csv(folder / f"magpie/{form}/{split}.csv", [("sentence_0", "label"), *rows])
    header = ("Sentence_ID", "Original_Word", "Lemma", "Metaphor", "Type", "Subtype", "MFlag", "xml:id")
    units = [
        (f"{text}-part_s{number}", word.lstrip("*"), word.lstrip("*"), "mrw" * word.startswith("*"), "", "", "", "")
        for text in ("test", *(f"t{text:02d}" for text in range(12)))
        for number, line in enumerate(MARKED, start=1)
        for word in line.split()[:-1]
    ]
    for genre in ("Academic", "Conversation", "Fiction", "News"):
        write_csv(folder / f"vuamc/{genre}.csv", [header, *(units if genre == "News" else [])])
    return folder


def make_meaning_corpora(folder):
    """MUNCH, ChainNet, the sense test set and concreteness, on the words of `tiny_wordnet`."""
    items = [
        (f"The {noun} saw the <b>point</b> of it.", f"{source}-fragment{text}-{number}", "plan hook")
        for number, noun in enumerate(NOUNS)
        for source, text in [("a1j", "33") if number < 2 else ("zzz", f"{number:02d}")]
    ]
    write_csv(folder / "munch/for_generation.csv", [("s0", "sid", "human_ans"), *items])
    links = [
        {"wordform": word, "from_sense": f"{word}%1:06:00::", "to_sense": f"{word}%1:06:01::"}
        for word in ("point", "hook")
    ]
    instance = '<instance id="d.s.t{}" lemma="{}" pos="NOUN">{}</instance>'
    words = f"<wf>The</wf>{instance.format(0, 'boat', 'boats')}<wf>had</wf>{instance.format(1, 'hook', 'hooks')}"
    texts = {
        "chainnet/chainnet_metaphor.json": json.dumps({"content": links}),
        "wsd/ALLamended.data.xml": f"<corpus><text><sentence>{words}</sentence></text></corpus>",
        "wsd/ALLamended.gold.key.txt": "d.s.t0 boat%1:06:00::\nd.s.t1 hook%1:06:07::\n",
        "concreteness/Concreteness_ratings_made_up.txt": "Word\tConc.M\nboat\t4.9\nhook\t4.5\npoint\t3.6\nsink\t4.7\n",
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder
