// The side panel: what the models and the coders say of the chosen word.

/** Functions that are told the chosen word whenever it is drawn. */
const detailListeners = [];
const partOfSpeech = (word) => about.partsOfSpeech[word.pos] ?? "";
const mapping = ({ domain = "", target }) => (domain && target ? `${target} as ${domain}` : domain);
const paraphrases = (word, most) => (word.explanation?.paraphrases ?? []).slice(0, most).join(", ");
const quoted = (text) => `\u201c${text}\u201d`;
const supporters = (words) => words.map(({ word }) => quoted(word)).join(", ");
const punOf = (mark) => wordsOf(mark).find((word) => word.pun)?.pun;
const said = ({ label, kind, domain }) => [{ true: "metaphor", false: "not a metaphor" }[label], kind, domain].filter(Boolean).join(", ");

function facts(title, rows, remark) {
  const list = rows.filter(Boolean).flatMap(([name, ...value]) => [make("dt", {}, name), make("dd", {}, ...value)]);
  return make("section", {}, make("h3", {}, title), make("dl", {}, ...list), remark ? note(remark) : "");
}

/** A value from 0 to 1 as a short bar. */
const gauge = (share) => make("span", { class: "gauge" }, make("i", { style: { width: `${100 * share}%` } }));

function describePun({ score, kind, senses = [], reason, decisions = [] }, isPossible) {
  const how = kind === "heterographic" ? "on two words that sound alike" : kind ? "on two senses of one word" : "not explained";
  const support = ({ support: words = [] }) => (words.length ? note(`Supported by ${supporters(words)}`) : "");
  const meanings = senses.map((sense, index) => [`Meaning ${index + 1}`, make("b", {}, sense.lemma), `: ${sense.gloss}`, support(sense)]);
  const coders = decisions.map((one) => [one.coder, one.label ? "a pun" : "not a pun"]);
  const rows = [(kind || !isPossible) && ["Kind", how], score !== undefined && ["Score", fixed(score), gauge(score)], ...meanings, ...coders];
  return isPossible ? facts("Possibly a pun", rows, `It came close, and is not counted. ${reason ?? ""}`) : facts("As a pun", rows, reason);
}

function describeMeaning(word) {
  const { explanation: { contextual_sense: here, basic_sense: basic, reason } = {}, domain, kind, signal } = word;
  const sense = ({ gloss, example }) => [gloss, example ? make("i", {}, ` ${quoted(example)}`) : ""];
  const rows = [
    domain && ["Domain", link(mapping(word), { view: "concordance", domain, target: word.target ?? "", rows: 1 })],
    kind && ["Kind", kind, signal ? `, announced by ${quoted(signal)}` : ""],
    paraphrases(word) && ["Paraphrases", paraphrases(word, 5)],
    here && ["Sense here", ...sense(here)],
    basic && ["Basic sense", ...sense(basic)],
  ];
  const remark = reason ?? ((here || basic) && "The senses are the model's choice. Check them in a dictionary.");
  return rows.some(Boolean) && facts(isMetaphor(word, state) ? "What it means" : "If it were a metaphor", rows, remark);
}

function describeScores({ score, salience, novelty, explanation: evidence }) {
  return facts("As a metaphor", [
    ["Score", fixed(score), gauge(score)],
    salience !== undefined && ["Salience", fixed(salience), gauge(salience), note("the chance that a reader notices it")],
    novelty !== undefined && ["Novelty", fixed(novelty), gauge((novelty + 1) / 2), note("-1 is worn out and 1 is fresh")],
    evidence && evidence.distance !== undefined && ["Distance", `${fixed(evidence.distance)} from its basic meaning`],
    evidence && ["In the corpus", `${whole(evidence.literal_uses)} literal, ${whole(evidence.metaphorical_uses)} metaphorical`],
  ]);
}

function describeDecisions(decisions) {
  return facts("Coders", decisions.map((one) => [one.final ? `Final (${one.coder})` : one.coder, said(one), one.note ? note(one.note) : ""]));
}

function verdict(word) {
  const metaphor = word.salience === undefined ? "a metaphor" : word.salience >= about.striking ? "an image" : "a worn metaphor";
  const tropes = [isMetaphor(word, state) && metaphor, isPun(word, state) && "a pun"].filter(Boolean).join(" and ");
  const sort = word.members ? `${word.unit} ${quoted(word.headword)}` : partOfSpeech(word);
  return [sort, tropes || "not a metaphor", word.disputed && "in dispute"].filter(Boolean).join(" \u00b7 ");
}

function drawDetails(word) {
  byId("side").classList.toggle("empty", !word);
  if (!isNew(byId("details"), word, word?.decisions, word?.members, word?.pun, state.score, state.punScore, viewName())) return;
  for (const listener of detailListeners) listener(word);
  fill(byId("details"), word ? [make("h2", {}, word.word), make("p", { class: "verdict" }, verdict(countedAs(word, state)))] : []);
  if (!word) return fill(byId("more"), []);
  const links = [
    viewName() !== "text" && link("Show in the text", { view: "text", at: placeOf(word), chosen: placeOf(word) }),
    link(`Marks of ${quoted(headwordOf(word))}`, { view: "concordance", lemma: headwordOf(word), word: "", rows: 1 }),
    views.review && link(`Check every use`, { view: "review", queue: "uses", uses: word.lemma, rows: 1 }),
  ];
  const parts = [
    viewName() === "concordance" && make("blockquote", {}, word.left, make("b", {}, word.word), word.right),
    word.decisions && describeDecisions(word.decisions),
    word.score !== undefined && describeMeaning(countedAs(word, state)),
    word.score !== undefined && describeScores(countedAs(word, state)),
    punOf(word) && describePun(punOf(word), isPossiblePun(word, state) && !isPun(word, state)),
    make("p", { class: "links" }, ...links.filter(Boolean)),
  ];
  fill(byId("more"), parts.filter(Boolean));
}
