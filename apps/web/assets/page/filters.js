// The filters, which every view follows, and the totals under them.

const fields = byId("filters").elements;
const LISTED = 1000;

/** Whether a word passes the filters that metaphors and puns share. */
function passes(word, { word: typed, lemma, pos, content, novelty, salience, kind, domain, target, status }) {
  const start = typed.trim().toLowerCase();
  return (
    (!start || [word.word, word.lemma, word.headword].some((one) => one?.toLowerCase().startsWith(start))) &&
    (!lemma || headwordOf(word) === lemma) &&
    (!pos || word.pos === pos) &&
    (!content || word.content) &&
    (novelty === null || (word.novelty ?? -2) >= novelty) &&
    (salience === null || word.salience >= salience) &&
    (!kind || word.kind === kind) &&
    (!domain || word.domain === domain) &&
    (!target || word.target === target) &&
    (!status || { unchecked: !word.checked, checked: word.checked, disputed: word.disputed }[status])
  );
}

/** Make a test of a word hold of a unit if it holds of any of its words. */
const ofAnyWord = (test) => (mark, given) => (mark.members ? mark.members.some((word) => test(word, given)) : Boolean(test(mark, given)));
const isPassing = ofAnyWord(passes);
const isPredicted = ofAnyWord((word, { score }) => word.score >= (score ?? about.threshold));
/** The coders' label, or else the model's. */
const isMetaphor = ofAnyWord((word, given) => word.label ?? isPredicted(word, given));
const isPun = ofAnyWord(({ pun }, { punScore }) => pun && (pun.label ?? (!pun.possible && pun.score >= (punScore ?? about.punThreshold))));
const isPossiblePun = ofAnyWord((word, given) => word.pun?.score !== undefined && word.pun.label === undefined && !isPun(word, given));
const showsMetaphor = ofAnyWord((word, given) => given.metaphors && isMetaphor(word, given) && passes(word, given));
const showsPun = ofAnyWord((word, given) => given.puns && isPun(word, given) && passes(word, given));
const showsPossiblePun = ofAnyWord((word, given) => given.puns && isPossiblePun(word, given) && passes(word, given));

/** A unit has the facts of the word that it is counted as: the first content word among those that are shown. */
function countedAs(mark, given) {
  const shown = mark.members?.filter((word) => showsMetaphor(word, given));
  if (!shown?.length) return mark;
  const { pos, score, novelty, salience, kind, domain, target } = shown.find((word) => word.content) ?? shown[0];
  return { ...mark, pos, score, novelty, salience, kind, domain, target };
}

const OF_COMMANDS = ["pos", "score", "punScore", "novelty", "content", "salience", "kind", "domain", "target"];

/** The filters in force. A view of the whole study has only those that the commands have too. */
function filters() {
  const names = views[viewName()].isOfWholeStudy ? OF_COMMANDS : Object.keys(NO_FILTERS);
  return { ...NO_FILTERS, ...Object.fromEntries(names.map((name) => [name, state[name]])) };
}

/** A browser takes seconds to list a table's many rows, so of those only the ones near the place in the text are. */
function listDocuments() {
  const key = state.doc ? Number(state.doc) : readPlace(state.at)[0];
  const near = Math.floor(about.documents.indexOf(documents.get(key)) / LISTED);
  const first = LISTED * Math.max(0, Math.min(near - 1, Math.ceil(documents.size / LISTED) - 3));
  if (!isNew(fields.doc, about.documents, first)) return;
  fill(fields.doc, [option("", "All"), ...about.documents.slice(first, first + 3 * LISTED).map((doc) => option(doc.key, doc.name))]);
}

function listDomains() {
  fields.domain.parentNode.hidden = !about.domains.length;
  if (isNew(fields.domain, about.domains)) fill(fields.domain, [option("", "All"), ...about.domains.map((name) => option(name))]);
}

function prepareFilters() {
  fields.kind.parentNode.hidden = !(about.hasSalience || about.isCoded) || !about.find.includes("metaphors");
  fill(fields.kind, [option("", "All"), ...about.kinds.map((kind) => option(kind))]);
  fill(fields.pos, [option("", "All"), ...Object.entries(about.partsOfSpeech).map(([tag, name]) => option(tag, name))]);
  const hundredths = (number) => Math.floor(100 * number + 1e-9) / 100;
  fields.score.min = hundredths(about.lowestScore);
  fields.punScore.min = hundredths(about.punThreshold);
}

const restingValues = () => ({ score: about.threshold, punScore: about.punThreshold, novelty: -1, salience: 0 });

function drawFilters() {
  const given = filters();
  byId("bar").classList.toggle("whole", Boolean(views[viewName()].isOfWholeStudy));
  listDocuments();
  listDomains();
  for (const field of fields) {
    const value = state[field.name] ?? restingValues()[field.name];
    if (field.type === "checkbox") field.checked = value;
    else if (field.value !== String(value)) field.value = value;
    if (field.type === "range") document.querySelector(`[data-shows=${field.name}]`).textContent = `\u2265 ${fixed(value, 3).replace(/0$/, "")}`;
  }
  const inWords = [
    about.filters,
    given.score !== null && `a score of ${given.score} or more`,
    given.punScore !== null && `a pun score of ${given.punScore} or more`,
    given.novelty !== null && `a novelty of ${given.novelty} or more`,
    given.salience !== null && `a salience of ${given.salience} or more`,
    given.kind && `the kind \u201c${given.kind}\u201d`,
    (given.domain || given.target) && (given.domain && given.target ? mapping(given) : `the domain ${given.domain || given.target}`),
    given.content && "content words",
    about.partsOfSpeech[given.pos],
    given.word.trim() && `words or lemmas that start with \u201c${given.word.trim()}\u201d`,
    given.lemma && `the lemma \u201c${given.lemma}\u201d`,
    given.status && `${given.status} words`,
  ].filter(Boolean);
  byId("filtered").textContent = inWords.length ? `Showing only: ${inWords.join("; ")}.` : "";
  byId("reset").hidden = address(NO_FILTERS) === address();
}

async function drawTotals() {
  const { metaphors, puns, checked, estimate } = await ask("totals", filters());
  const docs = selectedDocuments();
  const words = sum(docs, (doc) => doc.words);
  const totals = [count(docs.length, "document"), count(words, "word")];
  const estimated = estimate ? `; estimated ${fixed(estimate.density, 1)}\u00a0\u00b1\u00a0${fixed(estimate.error, 1)}` : "";
  if (about.find.includes("metaphors")) totals.push(`${count(metaphors, "metaphor")} (${fixed(perThousand(metaphors, words), 1)} per 1,000 words${estimated})`);
  if (about.find.includes("puns")) totals.push(count(puns, "pun"));
  if (checked) totals.push(`${count(checked, "word")} checked`);
  if (isNew(byId("totals"), totals.join())) byId("totals").textContent = totals.join(" \u00b7 ");
  byId("totals").title = estimate ? "The estimate adds up every word's score, whatever the threshold. After \u00b1 is its standard error." : "";
}

/** A chosen word that the new filters unmark is let go. */
function refilter(changes, { isStep = true } = {}) {
  const [word, next] = [chosenWord(), { ...state, ...changes }];
  const staysChosen = word && (showsMetaphor(word, next) || showsPun(word, next));
  const all = { ...changes, ...FIRST_PAGES, chosen: staysChosen ? state.chosen : "" };
  if (isStep) return go(all);
  remember(all);
  return draw();
}

/** The field that is being typed in or dragged. All of that is one step for Back. */
let fieldInUse = null;

byId("filters").addEventListener("input", ({ target }) => {
  let value = target.type === "checkbox" ? target.checked : target.value;
  if (target.type === "range") value = Number(value) === restingValues()[target.name] ? null : Number(value);
  refilter({ [target.name]: value, ...(target.name === "domain" && { target: "" }) }, { isStep: target !== fieldInUse });
  fieldInUse = target;
});
byId("filters").addEventListener("change", () => (fieldInUse = null));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("reset").addEventListener("click", () => {
  refilter(NO_FILTERS);
  byId("main").focus({ preventScroll: true });
});
byId("striking").addEventListener("click", () => go({ view: "concordance", sort: "salience", reversed: true, rows: 1 }));
byId("unfold").addEventListener("click", ({ target }) => target.setAttribute("aria-expanded", byId("bar").classList.toggle("unfolded")));
