"""A scheme of domains, in the shapes that people save it in."""

import csv
import io
import random

import pytest
from openpyxl import Workbook

from tropes.files.schemes import as_scheme, read_schemes

SCHEME = {"WAR": ["battle", "army", "front line"], "SEA TRAVEL": ["ship", "sail"]}
SHAPES = {
    "one cell": 'domain,examples\nWAR,"battle, army, front line"\nSEA TRAVEL,"ship, sail"',
    "unquoted": "Name,Example words\nwar,battle,army,front line\nsea travel,ship,sail",
    "no header": "WAR,battle,army,front line\nSEA TRAVEL,ship,sail,",
    "title case": "War\tbattle\tarmy\tfront line\nSea travel\tship\tsail",
    "semicolons": "sep=;\r\nwar;Battle, Army, Front Line\r\n;\r\nsea travel;Ship, Sail\r\n",
    "titles": "My scheme,,\nExported,2024-05-01\n\nID,Source domain,Definition,Seed words\n"
    '1,WAR,"Anything that has to do with armed conflict",battle; army; front line\n2,SEA_TRAVEL,At sea,ship; sail',
    "title, no header": "Domains, second draft\n\nWAR,battle,army,front line\nSEA TRAVEL,ship,sail",
    "title in capitals": "MY DOMAINS\nWAR,battle,army,front line\n\nSEA TRAVEL,ship,sail",
    "numbered header": "Domain,Ex 1,Ex 2,Ex 3\nWAR,battle,army,front line\nSEA TRAVEL,ship,sail,",
    "unknown header": "Bereich;Beispiele\nWAR;battle, army, front line\nSEA TRAVEL;ship, sail",
    "numbered rows": "1,WAR,battle,army,front line\n2,SEA TRAVEL,ship,sail",
    "pairs": "war,battle\nwar,army\nsea travel,ship\nwar,front line\nsea travel,sail\nwar,army",
    "pairs, word first": "battle,war\narmy,war\nfront line,war\nship,sea travel\nsail,sea travel",
    "pairs, headed": "lemma,category,notes\nbattle,war,\narmy,war,see also navy\nfront line,war\n"
    "ship,sea travel\nsail,sea travel",
    "pairs, other headings": "Metaphor,Source domain\nbattle,war\narmy,war\nfront line,war\nship,sea travel\n"
    "sail,sea travel",
    "further columns": "Code,Domain,Words,Source,Coder\nW,WAR,battle/army/front line,Lakoff,A\nS,SEA TRAVEL,ship/sail",
    "merged cells": "Domain,Word\nWAR,battle\n,army\n,front line\nSEA TRAVEL,ship\n,sail",
    "columns": "WAR,SEA TRAVEL\nbattle,ship\narmy,sail\nfront line,",
    "colons": "# Mine\nwar: battle, army, front line.\n\nsea travel: ship, sail (also as a verb), etc.",
    "bullets": "- **WAR** – battle / army / front line\n- **SEA TRAVEL** = ship / sail",
    "yaml": "war:\n  - battle\n  - army\n  - front line\nsea travel:\n  - ship\n  - sail",
    "blocks": "WAR\nbattle, army\nfront line\nSEA TRAVEL\nship, sail",
    "blocks with gaps": "war\nbattle\narmy\nfront line\n\nsea travel\nship\nsail",
    "markdown": "| Domain | Words |\n|---|---|\n| WAR | battle, army, front line |\n| SEA TRAVEL | ship, sail |",
}


def read(folder, text, name="domains.csv"):
    (folder / name).write_bytes(text.encode())
    return read_schemes(folder / name)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_reads_as_the_same_scheme(tmp_path, shape):
    assert read(tmp_path, SHAPES[shape]) == [SCHEME]


def test_json_and_a_workbook_with_a_sheet_of_notes_read_so_too(tmp_path):
    book = Workbook()
    book.active.append(["Made for the second chapter"])
    sheet = book.create_sheet()
    for row in (["Scheme"], [], [None, "Domain", "Words"], [None, "War", "battle\narmy\nfront line"]):
        sheet.append(row)
    sheet.append([None, "Sea travel", "ship", "sail"])
    book.save(tmp_path / "domains.xlsx")
    text = '{"war": ["battle", "army", "front line"], "Sea travel": "ship, sail"}'

    assert read_schemes(tmp_path / "domains.xlsx") == read(tmp_path, text, "domains.json") == [SCHEME]


@pytest.mark.parametrize(
    ("text", "scheme"),
    [
        ("WAR battle army\nSEA ship sail", {"WAR": ["battle", "army"], "SEA": ["ship", "sail"]}),
        ("WAR\tbattle army\nSEA\tship sail", {"WAR": ["battle", "army"], "SEA": ["ship", "sail"]}),
        ("LANGUAGE,word,name\nWAR,battle,army", {"LANGUAGE": ["word", "name"], "WAR": ["battle", "army"]}),
        ("war: battle", {"WAR": ["battle"]}),
        ("WAR,battle\nWAR,army", {"WAR": ["battle", "army"]}),
        ("Light, dark;sun\nWar;army\nSea;ship", {"LIGHT/DARK": ["sun"], "WAR": ["army"], "SEA": ["ship"]}),
    ],
)
def test_small_schemes_are_not_mistaken(tmp_path, text, scheme):
    assert read(tmp_path, text) == [scheme]


def test_a_table_that_could_run_either_way_gives_both_readings(tmp_path):
    by_row, by_column = read(tmp_path, "war,battle,army\nsea,ship,sail")

    assert by_row == {"WAR": ["battle", "army"], "SEA": ["ship", "sail"]}
    assert by_column == {"WAR": ["sea"], "BATTLE": ["ship"], "ARMY": ["sail"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no domains"),
        ("domain,words\n", "has no domains"),
        ("WAR\nSEA", "no example words for 'WAR'"),
        ("WAR,battle,army\nSEA,\nFIRE,burn", "no example words for 'SEA'"),
        ("WAR,Anything that has to do with armed conflict,battle", "no word or short phrase"),
        ('WAR,"battle\nSEA,ship', "stray quote"),
        ("domain,words\n,battle", "before the first name"),
        ("\n".join(f"D{number},word" for number in range(201)), "limit of 200 domains"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_scheme_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("domains", [{"WAR": [1]}, {"WAR": None}, {"WAR": {"a": "b"}}, {1: "army"}, {" ": "army"}])
def test_a_mapping_must_give_names_their_words(domains):
    with pytest.raises(ValueError, match="must give short names their words"):
        as_scheme(domains)


def test_any_scheme_survives_any_layout_and_any_text_gives_a_scheme_or_a_cause(tmp_path):
    chance = random.Random(0)

    def word():
        return "".join(chance.choices("bcéxyz", k=5))

    for _ in range(100):
        scheme = {word().upper(): [word() for _ in range(chance.randint(2, 5))] for _ in range(chance.randint(2, 5))}
        layouts = (
            [[name, *words] for name, words in scheme.items()],
            [[name, ", ".join(words)] for name, words in scheme.items()],
            [[name, one] for name, words in scheme.items() for one in words],
            [list(scheme), *([[*words, *[""] * 5][row] for words in scheme.values()] for row in range(5))],
        )
        csv.writer(file := io.StringIO(), delimiter=chance.choice(",;\t")).writerows(chance.choice(layouts))
        assert read(tmp_path, file.getvalue()) == [as_scheme(scheme)]

        noise = "".join(chance.choices([*',;\t\n\n":- #(1', "WAR", "army", "domain", "words", "id"], k=12))
        try:
            assert all(name and words for one in read(tmp_path, noise) for name, words in one.items())
        except ValueError as error:
            assert "domains.csv" in str(error), noise  # noqa: PT017


def test_a_colon_makes_a_name_whatever_is_in_capitals(tmp_path):
    found = read(tmp_path, "WAR: BATTLE, ARMY\nDisease: sick, germ")

    assert found == [{"WAR": ["battle", "army"], "DISEASE": ["sick", "germ"]}]
