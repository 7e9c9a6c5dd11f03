// A word on the page: how it is marked, and how it is chosen by mouse or by key.

function looks(word) {
  const isChecked = isPassing(word, state) && state.metaphors;
  const [metaphor, pun] = [showsMetaphor(word, state), showsPun(word, state)];
  const { salience } = countedAs(word, state);
  const isDenied = isChecked && word.label === false && !isMetaphor(word, state);
  const classes = {
    metaphor,
    image: metaphor && salience >= about.striking,
    worn: metaphor && salience < about.striking,
    pun,
    possible: !pun && showsPossiblePun(word, state),
    accepted: isChecked && word.label === true,
    rejected: isDenied && isPredicted(word, state),
    literal: isDenied && !isPredicted(word, state),
    disputed: isChecked && wordsOf(word).some((one) => one.disputed),
  };
  return Object.keys(classes).filter((name) => classes[name]).join(" ");
}

const isMarked = (element) => !["", "literal"].includes(element.className);

/** In the text, a unit's `content` has elements for any words that stand between its own. */
function wordElement(word, content = [word.word]) {
  const classes = looks(word);
  const element = make(/metaphor|pun/.test(classes) ? "mark" : "span", { class: classes, "data-word": "" }, ...content);
  if (isMarked(element)) Object.assign(element, { role: "button", tabIndex: -1, ariaDescription: classes.replace("possible", "possible pun") });
  return Object.assign(element, { word });
}

const isAt = (mark, place) => wordsOf(mark).some((word) => placeOf(word) === place) || placeOf(mark) === place;
const wordElements = () => [...currentView().querySelectorAll("[data-word]")];
const chosenElement = () => state.chosen && wordElements().find((element) => isAt(element.word, state.chosen));
const chosenWord = () => chosenElement()?.word;
/** The arrow keys stop at a marked word, and at any word that has a line of its own. */
const isStop = (element) => isMarked(element) || !element.closest("#text");

/** Bring the marks and the details up to date. No line moves, so the reader keeps the place. */
function drawWords() {
  const hadFocus = document.activeElement.word;
  for (const element of wordElements()) if (element.className !== looks(element.word)) element.replaceWith(wordElement(element.word, element.childNodes));
  for (const signal of currentView().querySelectorAll("p .signal")) signal.classList.toggle("shown", signal.marks.some((mark) => showsMetaphor(mark, state)));
  for (const element of currentView().querySelectorAll("[data-word][tabindex='0']")) Object.assign(element, { tabIndex: -1, ariaCurrent: null });
  const chosen = chosenElement();
  const entry = chosen || wordElements().find(isStop);
  if (entry) Object.assign(entry, { role: "button", tabIndex: 0, ariaCurrent: chosen ? "true" : null });
  if (hadFocus && !document.activeElement.word) entry?.focus({ preventScroll: true });
  drawDetails(chosen?.word);
}

function choose(element) {
  remember({ chosen: element ? placeOf(element.word) : "" });
  drawWords();
  const chosen = chosenElement();
  if (!chosen) return;
  chosen.focus({ preventScroll: true });
  (chosen.closest("#queue li, tr") ?? chosen).scrollIntoView({ block: "nearest" });
}

/** Choose the word before (-1) or after (1), turning the page at its end. */
async function step(by, { everyWord = false } = {}) {
  const stops = (elements) => elements.filter((element) => everyWord || isStop(element));
  const inOrder = () => (by > 0 ? wordElements() : wordElements().reverse());
  const here = inOrder().indexOf(document.activeElement.word ? document.activeElement : chosenElement());
  const top = byId("main").getBoundingClientRect().top + byId("place").offsetHeight;
  let [next] = here < 0 ? stops(wordElements()).filter((element) => element.getBoundingClientRect().top >= top) : stops(inOrder().slice(here + 1));
  if (!next && (await views[viewName()].turn(by))) [next] = stops(inOrder());
  if (next) choose(next);
}

/** What a key does in a view of words. The workbench adds its own. */
const keys = {
  ArrowRight: (event) => step(1, { everyWord: event.shiftKey }),
  ArrowLeft: (event) => step(-1, { everyWord: event.shiftKey }),
  Escape: () => choose(null),
};
const keysOnAWord = {
  Enter: (event) => choose(event.target),
  " ": (event) => choose(event.target),
  Home: () => choose(wordElements().find(isStop)),
  End: () => choose(wordElements().findLast(isStop)),
};

let lastAction = Promise.resolve();

/** Act after all that was asked before, so that quick keys each meet the word that they were meant for. */
function inTurn(action) {
  lastAction = lastAction.then(action).catch((error) => tell(error.message, { mistake: true }));
  return lastAction;
}

addEventListener("keydown", (event) => {
  if (!about || !views[viewName()].hasWords || event.target.closest("input, select, textarea, dialog, #within") || event.altKey) return;
  const key = (event.ctrlKey || event.metaKey ? "Control+" : "") + (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const action = keys[key] ?? (event.target.word && keysOnAWord[key]);
  if (!action) return;
  event.preventDefault();
  inTurn(() => action(event));
});
byId("main").addEventListener("click", ({ target }) => {
  const element = target.closest("a, button") ? null : (target.closest("[data-word]") ?? target.closest("#queue li, tr")?.querySelector("[data-word]"));
  if (element && (element.word === target.word || getSelection().isCollapsed) && (isStop(element) || element.className || about.canEdit)) choose(element);
});
byId("unchoose").addEventListener("click", () => choose(null));
