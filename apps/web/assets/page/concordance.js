// The concordance, which sorts by any column. A row is a metaphor or a pun, with the text on each side.

const PRINTED_ROWS = 2000;
const CONTEXT = 44;
const LONG_MARK = 20;
const concordance = new RowList("table-pager", 25, (row) => (row.isPun ? showsPun : showsMetaphor)(row, state));

const leftOf = ({ left }) => (left.length > CONTEXT ? left.slice(-CONTEXT).replace(/^\S* (?=\S)/, "") : left);
const rightOf = ({ right }) => (right.length > CONTEXT ? right.slice(0, CONTEXT).replace(/(?<=\S) \S*$/, "") : right);
const documentName = (row) => documents.get(row.doc).name;
const linkToText = (label, row) => link(label, { view: "text", at: placeOf(row), chosen: placeOf(row) }, { title: "Show in the text", tabindex: -1 });
const meaningOf = ({ lemma, gloss, support = [] }) => `${lemma}: ${gloss}${support.length ? ` (${supporters(support)})` : ""}`;
const meanings = (row) => (row.isPun ? (row.pun.senses ?? []) : []).map(meaningOf).join(" / ");

/** A paraphrase stands under its word, as a gloss does. */
const glossedWord = (row) => [
  row.word.length > LONG_MARK ? make("span", { class: "long" }, wordElement(row)) : wordElement(row),
  !row.isPun && paraphrases(row) ? make("small", {}, paraphrases(row, 1)) : "",
];

/** By the name that the source sorts them under. */
const COLUMNS = {
  document: { title: "Document", show: (row) => make("span", { title: documentName(row) }, documents.get(row.doc).shortName), isOpen: () => documents.size > 1 },
  position: { title: "Position", show: (row) => linkToText(whole(row.start), row) },
  left: { title: "Left", show: (row) => make("div", {}, make("span", {}, leftOf(row))) },
  word: { title: "Word", show: glossedWord },
  right: { title: "Right", show: (row) => make("div", {}, make("span", {}, rightOf(row))) },
  domain: { title: "Domain", show: (row) => (row.isPun ? "" : make("span", { title: mapping(row) }, row.domain ?? "")), isOpen: () => about.domains.length },
  pos: { title: "Part of speech", show: (row) => (row.isPun ? "pun" : partOfSpeech(row)) },
  salience: { title: "Salience", show: (row) => (row.isPun ? "" : fixed(row.salience)), highFirst: true, isOpen: () => about.hasSalience },
  score: { title: "Score", show: (row) => fixed(row.isPun ? row.pun.score : row.score), highFirst: true },
  novelty: { title: "Novelty", show: (row) => fixed(row.novelty), highFirst: true },
};
const openColumns = () => Object.entries(COLUMNS).filter(([, column]) => column.isOpen?.() ?? true);

const sortOrder = () => ({ sort: Object.hasOwn(COLUMNS, state.sort) ? state.sort : "place", reversed: state.reversed });

function fillConcordance(rows) {
  const columns = openColumns();
  const line = (row) => make("tr", {}, ...columns.map(([name, { show }]) => make("td", { class: name }, ...[show(name === "word" ? row : countedAs(row, state))].flat())));
  const gloss = (row) => make("tr", { class: "meanings" }, make("td", { colspan: columns.length }, meanings(row)));
  for (const header of byId("concordance").tHead.rows[0].cells) header.hidden = !columns.some(([name]) => name === header.className);
  fill(byId("concordance").tBodies[0], rows.flatMap((row) => (meanings(row) ? [line(row), gloss(row)] : [line(row)])));
}

async function drawConcordance() {
  for (const header of byId("concordance").tHead.rows[0].cells) {
    header.ariaSort = header.className === state.sort ? (state.reversed ? "descending" : "ascending") : null;
  }
  const { total, rows } = await concordance.ask({ ...filters(), ...sortOrder() });
  byId("table-note").textContent = total ? count(total, "row") : "Nothing passes these filters.";
  if (isNew(byId("concordance"), rows)) fillConcordance(rows);
}

function printConcordance() {
  const { total, rows } = source.rows({ ...filters(), ...sortOrder(), offset: 0, limit: PRINTED_ROWS });
  fillConcordance(rows);
  drawn.delete(byId("concordance"));
  byId("table-note").textContent = rows.length < total ? `These are the first ${whole(rows.length)} of ${whole(total)} rows.` : "";
}

for (const [sort, { title, highFirst = false }] of Object.entries(COLUMNS)) {
  const onclick = () => go({ sort, reversed: state.sort === sort ? !state.reversed : highFirst, rows: 1 });
  byId("concordance").tHead.rows[0].append(make("th", { scope: "col", class: sort }, button(title, onclick)));
}
views.concordance = {
  title: "Concordance", isFiltered: true, hasWords: true,
  draw: drawConcordance, print: printConcordance, turn: (by) => concordance.turn(by),
};
