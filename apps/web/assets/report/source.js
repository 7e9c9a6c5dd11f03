// The report's source: it answers the page's questions from the data inside the file.

const readBlocks = (kind) => [...document.querySelectorAll(`script.${kind}`)].map((block) => JSON.parse(block.textContent));
const [run] = readBlocks("run");
const embedded = readBlocks("document");
const SIDE = 120;
const DOMAIN_LEMMAS = 6;
const collator = new Intl.Collator("en", { numeric: true, ignorePunctuation: true });

const hasSeveralFiles = new Set(embedded.map((doc) => doc.file)).size > 1;
const namesakes = new Map();
for (const [key, doc] of embedded.entries()) {
  const name = doc.row === undefined ? doc.file : hasSeveralFiles ? `${doc.file}, ${doc.row}` : doc.row;
  namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
  Object.assign(doc, { key, name: namesakes.get(name) > 1 ? `${name} (${namesakes.get(name)})` : name, slice: slicer(doc.text) });
  for (const mark of doc.found) for (const word of [mark, ...(mark.members ?? [])]) Object.assign(word, { doc: key, word: doc.slice(word.start, word.end) });
}
const allMarks = embedded.flatMap((doc) => doc.found);
const allWords = allMarks.flatMap(wordsOf);
/** A word that is both a metaphor and a pun has two rows. */
const allRows = allMarks.flatMap((word) => [{ word, isPun: false }, ...wordsOf(word).filter((one) => one.pun).map((one) => ({ word: one, isPun: true }))]);
const allRuns = embedded
  .flatMap((doc) => {
    const marks = doc.extended && new Map(doc.found.map((mark) => [mark.start, mark]));
    return (doc.extended ?? []).map(([domain, start, end, own]) => ({ doc: doc.key, domain, start, end, words: own.map((at) => marks.get(at)) }));
  })
  .sort((one, other) => lemmasOf(other).length - lemmasOf(one).length);

const marksUnder = ({ doc }) => (doc ? embedded[doc].found : allMarks);
const wordsUnder = ({ doc }) => (doc ? embedded[doc].found.flatMap(wordsOf) : allWords);
const metaphorsUnder = (given) => marksUnder(given).filter((mark) => showsMetaphor(mark, given)).map((mark) => countedAs(mark, given));
const pageOf = (rows, { offset, limit }) => ({ total: rows.length, rows: rows.slice(offset, offset + limit) });
/** The lowest score of the marks that the model made, rounded down. */
const lowest = (marks) => Math.floor(100 * marks.reduce((least, one) => Math.min(least, one.label === undefined ? (one.score ?? 1) : 1), 1)) / 100;

function textBefore({ doc, start }) {
  const text = embedded[doc].slice(Math.max(0, start - SIDE), start).replace(/\s+/g, " ");
  return start > SIDE ? text.replace(/^\S* (?=\S)/, "") : text;
}

function textAfter({ doc, end }) {
  const text = embedded[doc].slice(end, end + SIDE).replace(/\s+/g, " ");
  return end + SIDE < embedded[doc].length ? text.replace(/(?<=\S) \S*$/, "") : text;
}

/** As `figures/estimate.py` has it. The file holds only the marked words' scores, so it cannot follow the page's filters. */
function estimateUnder(given) {
  const isNarrowed = Object.keys(NO_FILTERS).some((name) => !["doc", "score", "punScore", "puns"].includes(name) && given[name] !== NO_FILTERS[name]);
  const docs = given.doc ? [embedded[given.doc]] : embedded;
  const [words, scores, expected, unsettled, variance] = [0, 1, 2, 3, 4].map((part) => sum(docs, (doc) => doc.sums[part]));
  if (isNarrowed || !words || run.densityError === undefined) return null;
  return { density: (1000 * expected) / words, error: Math.sqrt((run.densityError ** 2 * unsettled) / (scores || 1) + variance * (1000 / words) ** 2) };
}

const commonestFirst = (size, name) => (one, other) => size(other) - size(one) || collator.compare(name(one), name(other));

function groupsOf(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return [...groups].sort(commonestFirst(([, own]) => own.length, ([name]) => name));
}

function domainRows(marks) {
  const lemmas = (own) => groupsOf(own, headwordOf).slice(0, DOMAIN_LEMMAS).map(([lemma, uses]) => [lemma, uses.length]);
  return groupsOf(marks, mapping).map(([, own]) => ({ domain: own[0].domain, target: own[0].target, metaphors: own.length, lemmas: lemmas(own) }));
}

const SORT_KEYS = {
  place: (row, index) => index,
  document: ({ word }) => embedded[word.doc].name,
  position: ({ word }) => word.start,
  // As in any concordancer, the left context sorts by the word nearest to the finding.
  left: ({ word }) => textBefore(word).trim().split(" ").slice(-5).reverse().join(" "),
  word: ({ word }) => word.word.toLowerCase(),
  right: ({ word }) => textAfter(word).trim().slice(0, CONTEXT),
  pos: ({ word, isPun }) => (isPun ? "pun" : partOfSpeech(word)),
  score: ({ word, isPun }) => (isPun ? word.pun : word).score ?? 0,
  novelty: ({ word }) => word.novelty ?? -2,
  salience: ({ word, isPun }) => (isPun ? -1 : (word.salience ?? -1)),
  domain: ({ word, isPun }) => (!isPun && word.domain ? `a ${word.domain}  ${word.target ?? ""}` : "z"),
};
let sorted = {};

/** All rows in an order. It is kept, so that a change of filters needs no sorting. */
function sortedRows(sort, reversed) {
  if (sorted.sort !== sort || sorted.reversed !== reversed) {
    const keyed = allRows.map((row, index) => [SORT_KEYS[sort](row, index), row]);
    const compare = typeof keyed[0]?.[0] === "number" ? (one, other) => one - other : collator.compare;
    keyed.sort(([one], [other]) => (reversed ? compare(other, one) : compare(one, other)));
    sorted = { sort, reversed, rows: keyed.map(([, row]) => row) };
  }
  return sorted.rows;
}

const source = {
  about() {
    const threshold = run.threshold ?? lowest(allWords);
    const tags = new Set(allWords.map((word) => word.pos));
    return {
      ...run,
      documents: embedded,
      threshold,
      lowestScore: threshold,
      punThreshold: lowest(allWords.flatMap((word) => word.pun ?? []).filter((pun) => !pun.possible)),
      domains: [...new Set(allWords.filter((word) => word.score !== undefined).flatMap((word) => word.domain ?? []))].sort(),
      hasSalience: allWords.some((word) => word.score !== undefined && word.salience !== undefined),
      partsOfSpeech: Object.fromEntries(Object.entries(run.partsOfSpeech).filter(([tag]) => tags.has(tag))),
      isCoded: allWords.some((word) => word.decisions),
    };
  },

  totals: (given) => ({
    metaphors: metaphorsUnder(given).length,
    puns: wordsUnder(given).filter((word) => showsPun(word, given)).length,
    checked: wordsUnder(given).filter((word) => word.checked).length,
    estimate: estimateUnder(given),
  }),

  passages: (parts) =>
    parts.map(({ doc, start, end }) => ({
      text: embedded[doc].slice(start, end),
      words: embedded[doc].found.filter((word) => start <= word.start && word.start < end),
    })),

  stretches(given) {
    const stretches = embedded[given.doc].stretches.map(([start, words]) => ({ start, words, metaphors: 0 }));
    for (const word of metaphorsUnder(given)) stretches.findLast((stretch) => stretch.start <= word.start).metaphors += 1;
    return stretches;
  },

  rows(query) {
    const shows = ({ word, isPun }) => (!query.doc || word.doc === Number(query.doc)) && (isPun ? showsPun : showsMetaphor)(word, query);
    const rows = sortedRows(query.sort, query.reversed).filter(shows);
    const inContext = ({ word, isPun }) => ({ ...word, isPun, left: textBefore(word), right: textAfter(word) });
    return { total: rows.length, rows: rows.slice(query.offset, query.offset + query.limit).map(inContext) };
  },

  counts: (given) => metaphorsUnder(given).map((word) => [word.doc, word.pos, 1]),

  lemmas(given) {
    const rows = groupsOf(metaphorsUnder(given), headwordOf).map(([lemma, own]) => [lemma, own.length, new Set(own.map((word) => word.doc)).size]);
    return pageOf(rows, given);
  },

  domains(given) {
    const marks = metaphorsUnder(given).filter((mark) => mark.domain);
    const sources = marks.map((mark) => ({ domain: mark.domain, lemma: headwordOf(mark) }));
    return { domains: domainRows(sources), mappings: domainRows(marks.filter((mark) => mark.target)) };
  },

  extended(query) {
    const shows = ({ doc, words }) => (!query.doc || doc === Number(query.doc)) && words.some((mark) => showsMetaphor(mark, query));
    const { total, rows } = pageOf(allRuns.filter(shows), query);
    return { total, rows: rows.map((one) => ({ ...one, text: embedded[one.doc].slice(one.start, one.end) })) };
  },
};
