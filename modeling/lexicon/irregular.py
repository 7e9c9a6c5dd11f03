"""The irregular forms of English, each after its lemma."""

_VERBS = """
abide abode, arise arose arisen, awake awoke awoken, bear bore borne born, beat beaten, become became,
befall befell befallen, beget begot begat begotten, begin began begun, behold beheld, bend bent, bereave bereft,
beseech besought, be am is are was were been being 's ai art wast wert, bid bade bidden, bind bound, bite bit bitten,
bleed bled, blow blew blown, break broke broken, breed bred, bring brought, build built, burn burnt, buy bought,
can ca canst, catch caught, choose chose chosen, cleave cleft clove cloven, cling clung, clothe clad, come came,
could couldst, creep crept, deal dealt, die dying, dig dug, dive dove, do does did done doing doth dost didst,
draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, dwell dwelt, eat ate eaten, fall fell fallen,
feed fed, feel felt, fight fought, find found, flee fled, fling flung, fly flew flown, forbid forbade forbidden,
forget forgot forgotten, forsake forsook forsaken, freeze froze frozen, fulfil fulfilled fulfilling, get got gotten,
gird girt, give gave given, go goes went gone going gon, grind ground, grow grew grown, hang hung,
have has had having hath hast hadst, hear heard, hew hewn, hide hid hidden, hold held, keep kept, kneel knelt,
know knew known, lay laid, lead led, lean leant, leap leapt, learn learnt, leave left, lend lent, lie lay lain lying,
light lit, lose lost, make made, may mayst, mean meant, meet met, mow mown, pay paid, plead pled, prove proven,
ride rode ridden, ring rang rung, rise rose risen, run ran, say said saith, seek sought, see saw seen, sell sold,
send sent, sew sewn, shake shook shaken, shall sha shalt, shear shorn, shine shone, shoot shot, should shouldst,
show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, slay slew slain, sleep slept, slide slid,
sling slung, slink slunk, smell smelt, smite smote smitten, sow sown, speak spoke spake spoken, speed sped,
spell spelt, spend spent, spill spilt, spin spun, spit spat, spoil spoilt, spring sprang sprung, stand stood,
steal stole stolen, stick stuck, sting stung, stink stank stunk, strew strewn, stride strode stridden,
strike struck stricken, string strung, strive strove striven, swear swore sworn, sweep swept, swell swollen,
swim swam swum, swing swung, take took taken, teach taught, tear tore torn, tell told, think thought,
throw threw thrown, tie tying, tread trod trodden, vie vying, wake woke woken, want wan, wear wore worn,
weave wove woven, weep wept, will wo 'll, wind wound, win won, would 'd wouldst, wring wrung, write wrote written
"""
_NOUNS = """
alga algae, analysis analyses, appendix appendices, bacterium bacteria, brother brethren, cactus cacti, calf calves,
child children, crisis crises, criterion criteria, curriculum curricula, diagnosis diagnoses, elf elves, foot feet,
formula formulae, fungus fungi, goose geese, half halves, hoof hooves, hypothesis hypotheses, index indices,
knife knives, larva larvae, leaf leaves, life lives, loaf loaves, louse lice, matrix matrices, mouse mice,
nucleus nuclei, oasis oases, ox oxen, phenomenon phenomena, radius radii, scarf scarves, self selves, sheaf sheaves,
shelf shelves, stadium stadia, stimulus stimuli, stratum strata, thesis theses, thief thieves, tooth teeth,
vertebra vertebrae, wharf wharves, wife wives, wolf wolves
"""


def _by_form(entries: str) -> dict[str, str]:
    return {form: lemma for entry in entries.split(",") for lemma, *forms in [entry.split()] for form in forms}


IRREGULAR = {
    "VERB": _by_form(_VERBS),
    "NOUN": _by_form(_NOUNS),
    "ADJ": _by_form("good better best, bad worse worst, far farther further farthest furthest"),
    "ADV": _by_form(
        "well better best, badly worse worst, early earlier, soon sooner, fast faster, hard harder, far farther"
    ),
}
"""Lemmas by part of speech and form."""

ANY_TAG = _by_form("not n't, be 'm 're, have 've, they 'em, cos cos")
"""Lemmas of forms that are often tagged wrongly, and have only one."""

PRONOUNS = _by_form("i me my, we us our, you your, he him his, she her, it its, they them their, thou thee thy")
