// A coder's decisions on the chosen word, by key or by the form in the side panel. Each is saved at once.

const decision = byId("decision").elements;
let coder = localStorage.getItem("coder") ?? "";
const coderButton = button("", () => askName(), { class: "quiet", title: "Change who is coding" });
const undoButton = button("Undo", () => inTurn(undo), { class: "quiet", "aria-keyshortcuts": "U" });
/** The word that the form was filled in for. A field's change arrives after a click has chosen another. */
let formWord;

function askName() {
  const [dialog, field] = [byId("who"), byId("who").querySelector("input")];
  [dialog.returnValue, field.value] = ["", coder];
  suggest("coder-names", about.coders);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = async () => {
      try {
        if (dialog.returnValue) localStorage.setItem("coder", (coder = await post("coder", { coder: field.value })));
      } catch (error) {
        tell(error.message, { mistake: true });
      }
      drawCoder();
      drawDecision(formWord);
      resolve();
    };
  });
}

function drawCoder() {
  coderButton.textContent = coder ? `Coding as ${coder}` : "Who is coding?";
  undoButton.hidden = !coder;
}

const isFinal = (word) => (viewName() === "review" && state.queue === "disputed") || Boolean(word.decisions?.some((one) => one.final));
const isMine = (one) => one.coder.toLowerCase() === coder.toLowerCase();
const ownDecision = (word, final) => word.decisions?.find((one) => (final ? one.final : !one.final && isMine(one))) ?? {};

/** The model's kind and domain, where the coder has given none. They become a coder's only when confirmed. */
function offered(word, final) {
  const own = ownDecision(word, final);
  return Object.fromEntries([["kind", word.modelKind], ["domain", word.modelDomain]].filter(([name, value]) => value && !own[name]));
}

function drawDecision(word, final = word && (word === formWord ? decision.final.checked : isFinal(word))) {
  const isSameWord = word === formWord;
  formWord = word;
  byId("decision").hidden = !word;
  if (!word) return;
  const own = ownDecision(word, final);
  if (isNew(decision.kind, about.kinds)) fill(decision.kind, [option(""), ...about.kinds.map((kind) => option(kind))]);
  decision.kind.options[0].text = word.modelKind ? `${word.modelKind}?` : "Not set";
  decision.domain.placeholder = word.modelDomain ? `${word.modelDomain}?` : "such as JOURNEY";
  decision.adopt.hidden = !Object.keys(offered(word, final)).length;
  suggest("domain-names", about.domains);
  decision.yes.ariaPressed = own.label === true;
  decision.no.ariaPressed = own.label === false;
  for (const name of ["kind", "domain", "note"]) {
    if (!isSameWord || decision[name] !== document.activeElement) decision[name].value = own[name] ?? "";
  }
  decision.final.checked = final;
  decision.pun.checked = isPun(word, state);
  decision.withdraw.hidden = !own.coder;
}

const DECIDED = ["label", "checked", "disputed", "decisions", "pun", "kind", "domain", "members"];

/** Show a word as the study now has it. A list keeps its rows, so that none jumps from under the hand. */
async function follow(updated) {
  const byPlace = new Map([updated, ...wordsOf(updated)].map((word) => [`${placeOf(word)}:${word.end}`, word]));
  for (const { word } of wordElements()) {
    const now = byPlace.get(`${placeOf(word)}:${word.end}`);
    if (now) for (const name of DECIDED) word[name] = now[name];
  }
  const inSight = { text: "passages", extended: "extended" }[viewName()] ?? "rows";
  for (const question of answers.keys()) if (question !== inSight) answers.delete(question);
  drawWords();
  draw();
}

/** Change some of what the coder says of a word. Return whether it was saved. */
async function decide(word, changes, { final = decision.final.checked, figure = "metaphor" } = {}) {
  if (!word || !about.find.includes(`${figure}s`)) return false;
  if (!coder) await askName();
  if (!coder) return false;
  const { label, kind, domain, note } = { ...(figure === "metaphor" && ownDecision(word, final)), ...changes };
  const { doc, start, end } = word;
  const updated = await post("decide", { coder, final, figure, doc, start, end, label, kind, domain, note });
  const known = new Set([...about.domains, ...(updated.decisions ?? []).flatMap((one) => one.domain ?? [])]);
  if (known.size > about.domains.length) about.domains = [...known].sort();
  await follow(updated);
  return true;
}

const WITHDRAWN = { label: null, kind: null, domain: null, note: null };
const labelled = (label) => (label ? { label } : { label, kind: null, domain: null });
const adopt = (word) => word && decide(word, { label: true, ...offered(word, decision.final.checked) });
/** A pun is on one word of a unit. */
const punningWord = (mark) => wordsOf(mark).find((word) => word.pun) ?? wordsOf(mark).find((word) => word.content) ?? wordsOf(mark)[0];
const togglePun = (word) => word && decide(punningWord(word), { label: !isPun(word, state) }, { final: false, figure: "pun" });

async function decideAndStep(label) {
  if (await decide(chosenWord(), labelled(label))) await step(1);
}

async function undo() {
  const { word, changed } = coder ? await post("undo", { coder }) : {};
  if (!changed) return tell("There is nothing of yours to undo.");
  tell(changed > 1 ? `Took back ${count(changed, "decision")}.` : `Took back your decision on \u201c${word.word}\u201d.`);
  const isInSight = () => wordElements().find((element) => isAt(word, placeOf(element.word)));
  if (changed > 1 || !isInSight()) {
    drawn.delete(byId("text"));
    answers.clear();
    await (changed === 1 && viewName() === "text" ? go({ at: placeOf(word) }) : draw());
  } else await follow(word);
  if (changed === 1 && isInSight()) choose(isInSight());
}

const focusField = (name) => () => chosenWord() && decision[name].focus();
Object.assign(keys, {
  y: () => decideAndStep(true),
  n: () => decideAndStep(false),
  m: async () => (await adopt(chosenWord())) && step(1),
  p: () => togglePun(chosenWord()),
  k: focusField("kind"),
  d: focusField("domain"),
  t: focusField("note"),
  Backspace: () => decide(chosenWord(), WITHDRAWN),
  Delete: () => decide(chosenWord(), WITHDRAWN),
  u: undo,
  "Control+z": undo,
});

const press = (label) => inTurn(() => (viewName() === "review" ? decideAndStep(label) : decide(formWord, labelled(label))));
decision.yes.addEventListener("click", () => press(true));
decision.no.addEventListener("click", () => press(false));
decision.adopt.addEventListener("click", () => inTurn(() => adopt(formWord)));
decision.withdraw.addEventListener("click", () => inTurn(() => decide(formWord, WITHDRAWN)));
byId("decision").addEventListener("submit", (event) => event.preventDefault());
byId("decision").addEventListener("change", ({ target: { name, value } }) => {
  const [word, final] = [formWord, decision.final.checked];
  if (name === "final") drawDecision(word, final);
  else if (name === "pun") inTurn(() => togglePun(word));
  // Only a metaphor has a kind and a domain, so to give one is to say that it is one.
  else inTurn(() => decide(word, { [name]: value, ...(name !== "note" && value && { label: true }) }, { final }));
});
byId("decision").addEventListener("keydown", (event) => {
  if (!event.target.matches("input, select, textarea") || !["Enter", "Escape"].includes(event.key) || event.isComposing) return;
  event.preventDefault();
  event.stopPropagation();
  chosenElement().focus(); // Leaving the field saves it.
});

const KEY_HELP = [
  ["Y N", "a metaphor or not, and on"], ["M", "yes, with the model's kind and domain"],
  ["\u21e7 \u2192", "the next word, marked or not"], ["K D T", "kind, domain, note"],
  ["\u232b", "withdraw your decision"], ["U", "undo"],
];
for (const [names, what] of KEY_HELP) {
  byId("keys").append(make("dt", {}, ...names.split(" ").flatMap((name) => [make("kbd", {}, name), " "])), make("dd", {}, what));
}
byId("hint").querySelector("p").textContent = "Click any word to decide on it.";
byId("details").after(byId("decision"));
byId("tools").append(undoButton, coderButton);
detailListeners.push(drawDecision);
drawCoder();
