// Words to work through: those that the model is least sure of, all uses of a lemma, or those in dispute.

const review = new RowList("review-pager", 20, (row) => isPassing(row, reviewQuery()));
const QUEUES = {
  uncertain: {
    title: "Least certain",
    query: () => ({ sort: "doubt", status: "unchecked" }),
    says: (total) => `${count(total, "word")} that nobody has checked, those with a score nearest to the threshold first.`,
  },
  uses: {
    title: "Uses of a lemma",
    query: () => ({ sort: "place", usesOf: state.uses }),
    says: (total) => (state.uses ? `${count(total, "use")} of \u201c${state.uses}\u201d, marked or not.` : "Name a lemma, or any form of it."),
  },
  disputed: {
    title: "Disagreements",
    query: () => ({ sort: "place", status: "disputed" }),
    says: (total) => (total ? `The coders disagree on ${count(total, "word")}. What you decide here is final.` : "No disagreement is left to settle."),
  },
};
const queueName = () => (Object.hasOwn(QUEUES, state.queue) ? state.queue : "uncertain");
const reviewQuery = () => ({ ...filters(), everyWord: true, ...QUEUES[queueName()].query() });

function queued(row) {
  const votes = (row.disputed ? row.decisions : []).filter(said).map((one) => `${one.coder}: ${said(one)}`);
  const remarks = [documentName(row), partOfSpeech(row), `score ${fixed(row.score)}`, ...votes];
  return make("li", {}, make("p", {}, row.left, wordElement(row), row.right), note(remarks.filter(Boolean).join(" \u00b7 ")));
}

async function drawReview() {
  const name = queueName();
  const segment = ([queue, { title }]) => button(title, () => go({ queue, rows: 1, chosen: "" }), { "aria-pressed": queue === name });
  fill(byId("queues"), Object.entries(QUEUES).map(segment));
  byId("uses").hidden = name !== "uses";
  if (isNew(byId("uses"), state.uses)) byId("uses").value = state.uses;
  const { total, rows } = await review.ask(reviewQuery());
  byId("review-note").textContent = QUEUES[name].says(total);
  byId("review-on").hidden = !review.hasMore();
  if (!isNew(byId("queue"), rows)) return;
  fill(byId("queue"), rows.map(queued));
  if (rows.length && !chosenElement()) remember({ chosen: placeOf(rows[0]) });
}

/** At the end of the list, the words that were decided leave it, and those that were passed over come again. */
async function turnReview(by) {
  if (await review.turn(by)) return true;
  if (by < 0 || review.rows.every(review.belongs)) return false;
  answers.delete("rows");
  await go({ rows: 1, chosen: "" });
  return true;
}

byId("review-on").addEventListener("click", () => inTurn(async () => (await turnReview(1)) && choose(wordElements()[0])));
byId("uses").addEventListener("change", async ({ target }) => {
  await go({ uses: target.value.trim(), rows: 1, chosen: "" });
  chosenElement()?.focus?.();
});
views.review = {
  title: "Review", isFiltered: true, hasWords: true, draw: drawReview, turn: turnReview, isOpen: views.figures.isOpen,
};
