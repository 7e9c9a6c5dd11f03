// Draws the view that the state names. The data come from `source`, which the report and the workbench each define.

/** By name: a `title`, `draw`, and whether the view `isFiltered` and `hasWords` that can be chosen. */
const views = {};
/** What the source says of the whole study, and its documents by key. */
let about;
let documents = new Map();
let isPrinting = false;

const answers = new Map();

/** Ask the source, or return the very same answer as last time. It is a promise only in the workbench. */
function ask(question, query = {}) {
  const asked = JSON.stringify(query);
  if (answers.get(question)?.asked !== asked) answers.set(question, { asked, answer: source[question](query) });
  return answers.get(question).answer;
}

const drawn = new WeakMap();

/** Whether an element has yet to show this. */
function isNew(element, ...shown) {
  const before = drawn.get(element);
  drawn.set(element, shown);
  return !before || shown.some((one, index) => one !== before[index]);
}

const openViews = () => Object.keys(views).filter((name) => views[name].isOpen?.() ?? documents.size);
const viewName = () => (openViews().includes(state.view) ? state.view : openViews()[0]);
const currentView = () => byId(`view-${viewName()}`);
const selectedDocuments = () => (filters().doc ? [documents.get(Number(state.doc))] : about.documents);

let drawing = null;
let isStale = false;

/** Show the state. Changes that come while an answer is awaited are drawn together afterwards. */
function draw() {
  isStale = true;
  drawing ??= (async () => {
    byId("main").setAttribute("aria-busy", true);
    do {
      isStale = false;
      await drawOnce().catch((error) => {
        answers.clear();
        tell(error.message, { mistake: true });
      });
    } while (isStale);
    byId("main").removeAttribute("aria-busy");
    drawing = null;
  })();
  return drawing;
}

async function drawOnce() {
  const name = viewName();
  const view = views[name];
  if (!documents.has(Number(state.doc))) state.doc = "";
  const tab = (one) => link(views[one].title, { view: one }, { "aria-current": one === name ? "page" : undefined });
  fill(byId("tabs"), openViews().map(tab));
  for (const section of document.querySelectorAll(".view")) section.hidden = section !== currentView();
  byId("bar").hidden = !view.isFiltered;
  byId("side").hidden = !view.hasWords;
  const isArrival = isNew(byId("main"), name);
  if (isArrival) {
    byId("main").scrollTop = 0;
    answers.clear(); // Another tab or a command may have changed the study.
  }
  drawFilters();
  await Promise.all([view.draw({ isArrival }), view.isFiltered && drawTotals()]);
  if (view.hasWords) drawWords();
  if (isArrival) (chosenElement() || byId("main")).focus({ preventScroll: true });
}

/** Where there is little room, a document goes without its folders, unless it needs them to be told from another. */
function shortenNames() {
  const uses = new Map();
  for (const doc of about.documents) {
    doc.shortName = doc.name.replace(/^.*\/(?=[^/]+\.\w+)/, "");
    uses.set(doc.shortName, (uses.get(doc.shortName) ?? 0) + 1);
  }
  for (const doc of about.documents) if (uses.get(doc.shortName) > 1) doc.shortName = doc.name;
}

/** Learn what the study holds, at the start and whenever its documents have changed. */
async function load() {
  answers.clear();
  about = await source.about();
  documents = new Map(about.documents.map((doc) => [doc.key, doc]));
  shortenNames();
  document.title = byId("title").textContent = about.title || "Metaphors and puns";
  for (const element of document.querySelectorAll(".metaphors, .puns")) {
    element.hidden = ["metaphors", "puns"].some((trope) => element.classList.contains(trope) && !about.find.includes(trope));
  }
  for (const element of document.querySelectorAll(".coded, #status-filter")) element.hidden = !about.isCoded;
  for (const element of document.querySelectorAll(".salient")) element.hidden = !about.hasSalience;
  for (const element of document.querySelectorAll(".plain")) element.hidden = about.hasSalience || !about.find.includes("metaphors");
  byId("key").replaceChildren(byId("marks").cloneNode(true));
  byId("key").firstChild.removeAttribute("id");
  byId("credit").textContent = documents.size
    ? `Model-labelled by tropes (${about.models.join(", ")})${about.isCoded ? " wherever no coder has decided" : ""}, ` +
      "so check what you cite. Metaphors follow MIPVU, which counts conventional uses and prepositions. " +
      "Meanings are from WordNet, Princeton University."
    : "";
  prepareFilters();
  byId("waiting").hidden = true;
  byId("app").hidden = false;
  await draw();
}

addEventListener("DOMContentLoaded", () => {
  readAddress();
  load().catch((error) => (byId("waiting").textContent = error.message));
});
