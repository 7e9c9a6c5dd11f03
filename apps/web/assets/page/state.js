// What the page shows is one object, which the address holds, so that Back, reload and bookmarks work.

const NO_FILTERS = {
  doc: "", word: "", lemma: "", pos: "", status: "", score: null, punScore: null, novelty: null,
  salience: null, kind: "", domain: "", target: "", metaphors: true, puns: true, content: false,
};
const FIRST_PAGES = { rows: 1, bars: 1, lemmas: 1, domains: 1, mappings: 1, runs: 1 };
/** `at` is the place in the text and `chosen` a word's, each as a document's key and an offset: "3:1200".
 * With ":page" after it, `at` means the top of the page that is cut there. */
const DEFAULTS = {
  view: "", ...NO_FILTERS, at: "", chosen: "", sort: "place", reversed: false, ...FIRST_PAGES,
  queue: "uncertain", uses: "", by: "", over: "", files: 1,
};
const state = {};

const placeOf = (word) => `${word.doc}:${word.start}`;
/** A unit, such as "give up", is one mark, which has its words as `members`. */
const wordsOf = (mark) => mark.members ?? [mark];
/** What a word is counted under: its unit's lemma, or else its own. */
const headwordOf = (word) => word.headword ?? word.lemma;
const readPlace = (place) => (place ? place.split(":").map(Number) : []);

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    const text = given.get(name);
    if (text === null) state[name] = usual;
    else if (typeof usual === "string") state[name] = text;
    else if (typeof usual === "boolean") state[name] = text === "true";
    else state[name] = Number.isFinite(Number(text)) ? Number(text) : usual;
  }
}

function address(changes = {}) {
  const unusual = Object.entries({ ...state, ...changes }).filter(([name, value]) => value !== DEFAULTS[name]);
  return `#${new URLSearchParams(unusual)}`;
}

let addressTimer;

/** Change the state without adding a step to the history. Browsers limit how often the address may change. */
function remember(changes) {
  Object.assign(state, changes);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", address()), 150);
}

/** Change the state as a step that Back undoes, and show it. */
function go(changes) {
  clearTimeout(addressTimer);
  history.replaceState(null, "", address());
  if (address(changes) !== address()) history.pushState(null, "", address(changes));
  Object.assign(state, changes);
  return draw();
}

/** A link to another state, which can also be opened in a new tab. */
function link(label, changes, attributes = {}) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return make("a", { href: address(changes), onclick, ...attributes }, label);
}

addEventListener("popstate", () => {
  clearTimeout(addressTimer);
  readAddress();
  draw();
});
