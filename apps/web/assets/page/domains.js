// The source domains and the mappings that the metaphors draw on, and the passages that stay with one domain.

const DOMAINS = 15;
const RUNS = 5;
const domainPagers = Object.fromEntries(["domains", "mappings"].map((name) => [name, new Pager(`${name}-pager`, (page) => go({ [name]: page }))]));
const runPager = new Pager("runs-pager", (runs) => go({ runs, chosen: "" }));

/** A row has a `domain`, perhaps a `target`, its `metaphors`, and its commonest `lemmas` with their counts. */
function fillDomains(name, rows) {
  const first = domainPagers[name].show(state[name], rows.length, DOMAINS);
  const words = sum(selectedDocuments(), (doc) => doc.words);
  const marks = (row) => ({ view: "concordance", domain: row.domain, target: row.target ?? state.target, rows: 1 });
  const lemmas = (row) =>
    row.lemmas.flatMap(([lemma, uses], index) => [index ? ", " : "", link(lemma, { ...marks(row), lemma }), uses > 1 ? make("small", {}, `\u00a0${whole(uses)}`) : ""]);
  const columns = [
    [name === "domains" ? "Domain" : "Mapping", (row) => link(mapping(row), marks(row))],
    ["Metaphors", (row) => whole(row.metaphors), "number"],
    ["Per\u00a01,000 words", (row) => fixed(perThousand(row.metaphors, words)), "number"],
    ["Commonest lemmas", (row) => make("span", {}, ...lemmas(row))],
  ];
  const shown = isPrinting ? rows.slice(0, PRINTED_LINES) : rows.slice(first, first + DOMAINS);
  fill(byId(name), [rows.length ? table(columns, shown) : note("None passes these filters.")]);
}

const fillBoth = (tables) => Object.keys(domainPagers).forEach((name) => fillDomains(name, tables[name]));

const lemmasOf = (run) => [...new Set(run.words.map(headwordOf))];

/** A run has a `domain`, and its passage's `start`, `end` and `text`, with its own marks as `words`. */
function runSection(run) {
  const own = slicer(run.text);
  const place = link(documents.get(run.doc).shortName, { view: "text", at: placeOf(run), chosen: placeOf(run.words[0]) }, { title: "Show in the text", class: "note" });
  const heading = make("div", { class: "row" }, make("h3", {}, run.domain, " ", make("span", {}, lemmasOf(run).join(", "))), place);
  return make("section", {}, heading, ...paragraphs({ ...run, slice: (start, end) => own(start - run.start, end - run.start) }));
}

function fillRuns({ total, rows }) {
  runPager.show(state.runs, total, RUNS);
  byId("runs-note").textContent = total
    ? `${count(total, "passage")} with several metaphors from one domain, the richest first. Only these are marked.`
    : "No passage that passes these filters has several striking metaphors from one domain.";
  fill(byId("runs"), rows.map(runSection));
}

async function drawRuns() {
  const answer = await ask("extended", { ...filters(), offset: Math.max(0, Math.round(state.runs) - 1) * RUNS, limit: RUNS });
  if (state.runs > 1 && !answer.rows.length) {
    remember({ runs: 1 });
    return drawRuns();
  }
  if (isNew(byId("runs"), answer)) fillRuns(answer);
}

function printRuns() {
  fillRuns(source.extended({ ...filters(), offset: 0, limit: PRINTED_LINES }));
  drawn.delete(byId("runs"));
}

async function turnRuns(by) {
  const runs = runPager.page + by;
  if (runs < 1 || runs > runPager.pages) return false;
  await go({ runs, chosen: "" });
  return true;
}

views.domains = {
  title: "Domains", isFiltered: true, isOpen: () => documents.size && about.domains.length,
  draw: async () => fillBoth(await ask("domains", filters())), print: () => fillBoth(source.domains(filters())),
};
views.extended = {
  title: "Extended", isFiltered: true, hasWords: true, isOpen: () => views.domains.isOpen() && about.hasSalience,
  draw: drawRuns, print: printRuns, turn: turnRuns,
};
