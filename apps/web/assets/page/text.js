// The marked text, a page at a time so that a novel stays quick.

const PAGE_CHARACTERS = 8000;
/** How far a page may run on, to end with a paragraph. */
const SLACK = 2000;
const textPager = new Pager("text-pager", (page) => turnText(page - textPager.page));
/** Each is a list of parts of documents, cut at round offsets. `trimmed` moves the cuts once the text is at hand. */
let pages = [];
let shownParts = [];
/** The place that the text is scrolled to, and the scroll position that the page itself last set. */
let scrolledTo = { at: null, top: 0 };

/** Short documents share a page. */
function paginate(docs) {
  pages = [];
  let room = 0;
  for (const { key, length } of docs) {
    const parts = Math.max(1, Math.ceil((length - SLACK) / PAGE_CHARACTERS));
    for (let number = 0; number < parts; number++) {
      const [start, end] = [number * PAGE_CHARACTERS, number === parts - 1 ? length : (number + 1) * PAGE_CHARACTERS];
      const size = end - start + 100;
      if (size > room || number) {
        pages.push([]);
        room = PAGE_CHARACTERS;
      }
      pages.at(-1).push({ doc: key, start, end });
      room -= size;
    }
  }
}

const withSlack = (parts) => parts.map((part) => ({ ...part, end: Math.min(part.end + SLACK, documents.get(part.doc).length) }));

/** Move a part's cuts on to the next paragraph, or else sentence or word. Its neighbours do just the same. */
function trimmed(part, { text, words }) {
  const own = slicer(text);
  const slice = (start, end) => own(start - part.start, end - part.start);
  const moved = (cut) => {
    if (cut === 0 || cut === documents.get(part.doc).length) return cut;
    const ahead = slice(cut, cut + SLACK);
    const gap = /\n\s*\n/.exec(ahead) ?? /[.!?]\s+/.exec(ahead) ?? /\s+/.exec(ahead);
    if (gap) return cut + Array.from(ahead.slice(0, gap.index + gap[0].length)).length;
    return words.find((word) => cut <= word.start && word.start < cut + SLACK)?.start ?? cut;
  };
  const [start, end] = [moved(part.start), moved(part.end)];
  return { doc: part.doc, start, end, slice, words: words.filter((word) => start <= word.start && word.start < end) };
}

/** Whether a paragraph's lines were broken at a fixed width, unlike those of verse or a list. */
function isHardWrapped(text) {
  const lines = text.trim().split("\n").slice(0, -1);
  return lines.length > 0 && lines.every((line) => line.length > 50 && line.length <= 82);
}

/** The spans of words such as "like", each with the `marks` that it announces. */
function signalsOf(words) {
  const signals = new Map();
  for (const word of words.filter((one) => one.signalAt)) {
    const [start, end] = word.signalAt;
    (signals.get(start) ?? signals.set(start, { start, end, marks: [] }).get(start)).marks.push(word);
  }
  return [...signals.values()];
}

/** A part as paragraphs. Each word knows its `word`, and all else its `place`. A unit or a signal may hold words. */
function paragraphs({ doc, start, end, slice, words }) {
  const all = [make("p")];
  const open = [];
  let done = start;
  const add = (node) => (open.at(-1)?.element ?? all.at(-1)).append(node);
  const addPlain = (upTo) => {
    for (const [index, run] of slice(done, Math.max(done, upTo)).split(/(\n\s*\n)/).entries()) {
      if (index % 2 && !open.length) all.push(make("p"));
      else if (run) add(Object.assign(new Text(run.replace(/\r(?!\n)|\f/g, "\n")), { place: { doc, start: done } }));
      done += Array.from(run).length;
    }
  };
  const moveTo = (offset) => {
    for (; open.at(-1)?.end <= offset; open.pop()) addPlain(open.at(-1).end);
    addPlain(offset);
  };
  const signals = signalsOf(words).filter((signal) => start <= signal.start && signal.end <= end);
  for (const span of [...signals, ...words].sort((one, other) => one.start - other.start || other.end - one.end)) {
    moveTo(span.start);
    const element = span.marks
      ? Object.assign(make("span", { class: "signal shown" }), { marks: span.marks, place: { doc, start: span.start } })
      : wordElement(span, []);
    add(element);
    open.push({ element, end: span.end });
  }
  moveTo(highest([end, ...open.map((one) => one.end)]));
  for (const paragraph of all) paragraph.classList.toggle("flowing", isHardWrapped(paragraph.textContent));
  return all.filter((paragraph) => paragraph.hasChildNodes());
}

function fillText(parts) {
  const heading = (part) => (parts.length > 1 && !(isPrinting && part.start) ? [make("h3", {}, documents.get(part.doc).name)] : []);
  fill(byId("text"), parts.flatMap((part) => [...heading(part), ...paragraphs(part)]));
}

const textNodes = () => [...byId("text").querySelectorAll("p")].flatMap((paragraph) => [...paragraph.childNodes]);
const nodePlace = (node) => node.word ?? node.place;

/** The box on the screen of a node's character. */
function boxOf(node, characters = 0) {
  if (node instanceof Element) return node.getBoundingClientRect();
  const range = new Range();
  const offset = Math.min(slicer(node.data)(0, characters).length, node.length - 1);
  range.setStart(node, offset);
  range.setEnd(node, offset + 1);
  return range.getBoundingClientRect();
}

/** Scroll a place to the top, and point at its line. */
function scrollToPlace(doc, offset, { isTop }) {
  const main = byId("main");
  const node = textNodes().findLast((one) => nodePlace(one).doc === doc && nodePlace(one).start <= offset);
  byId("pointer")?.remove();
  if (!node || isTop) return main.scrollTo(0, 0);
  const { top } = boxOf(node, offset - nodePlace(node).start);
  byId("text").append(make("i", { id: "pointer", style: { top: `${top - byId("text").getBoundingClientRect().top}px` } }));
  main.scrollBy(0, top - main.getBoundingClientRect().top - byId("place").offsetHeight - 40);
}

async function drawText({ isArrival }) {
  if (isNew(textPager.element, about.documents, state.doc)) paginate(selectedDocuments());
  const at = state.at;
  let [doc, offset] = readPlace(at);
  let index = pages.findLastIndex((page) => page.some((part) => part.doc === doc && part.start <= offset));
  if (index < 0) [index, doc, offset] = [0, pages[0][0].doc, 0];
  const isTop = at.endsWith(":page") || (pages[index][0].doc === doc && offset === 0);
  const read = async () => {
    const [page, passages] = [pages[index], await ask("passages", withSlack(pages[index]))];
    return [passages, page.map((part, number) => trimmed(part, passages[number]))];
  };
  let [passages, parts] = await read();
  if (!isTop && parts[0].doc === doc && offset < parts[0].start) {
    index -= 1; // The place lies where the page before runs on.
    [passages, parts] = await read();
  }
  textPager.show(index + 1, pages.length);
  byId("read-on").hidden = index === pages.length - 1;
  const isTurned = isNew(byId("text"), about.documents, JSON.stringify(pages[index]));
  if (isTurned || isArrival) fillText((shownParts = parts));
  await drawPosition(doc);
  if (isTurned || isArrival || at !== scrolledTo.at) {
    scrollToPlace(doc, offset, { isTop });
    scrolledTo = { at, top: byId("main").scrollTop };
  }
}

function printText() {
  paginate(selectedDocuments());
  const parts = pages.flat();
  const passages = source.passages(withSlack(parts));
  fillText(parts.map((part, index) => trimmed(part, passages[index])));
  drawn.delete(byId("text"));
}

async function turnText(by) {
  const page = pages[textPager.page - 1 + by];
  if (page) await go({ at: `${placeOf(page[0])}:page`, chosen: "" });
  return Boolean(page);
}

let scrollTimer;

/** Keep the first line in sight in the address. */
function noteScrolling() {
  if (viewName() !== "text" || drawing || byId("main").scrollTop === scrolledTo.top) return;
  const top = byId("main").getBoundingClientRect().top + byId("place").offsetHeight;
  const node = textNodes().find((one) => one.textContent.trim() && boxOf(one).top >= top);
  if (!node) return;
  scrolledTo = { at: placeOf(nodePlace(node)), top: byId("main").scrollTop };
  remember({ at: scrolledTo.at });
  draw();
}

byId("main").addEventListener("scroll", () => {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(noteScrolling, 150);
});
byId("read-on").addEventListener("click", () => turnText(1));
views.text = { title: "Text", isFiltered: true, hasWords: true, draw: drawText, print: printText, turn: turnText };
