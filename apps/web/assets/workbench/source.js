// The workbench's source: it puts the page's questions to the server.

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The workbench has stopped. Start it again with tropes open: the decisions shown here are saved.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Each request names the study that the page shows, lest a tab that was left open write to another. */
const headers = () => ({ "X-Study": about?.token ?? "" });
const send = (name, query = {}) => request(`/api/${name}`, { method: "POST", headers: headers(), body: JSON.stringify(query) });
const post = async (name, query) => (await send(name, query)).json();

const QUESTIONS = [
  "about", "totals", "passages", "stretches", "rows", "counts", "lemmas", "domains", "extended", "compare", "agreement", "methods", "entries",
];
const source = Object.fromEntries(QUESTIONS.map((name) => [name, (query) => post(name, query)]));

/** Put files, each with its name from the dropped folder on, in a place of their own. Return that place's name. */
async function upload(files, progress = () => {}) {
  const batch = await post("batch");
  for (const [index, { name, file }] of files.entries()) {
    progress(index);
    await request(`/uploads/${batch}?${new URLSearchParams({ name })}`, { method: "PUT", headers: headers(), body: file });
  }
  return batch;
}

async function download(name, query, ending) {
  const href = URL.createObjectURL(await (await send(name, query)).blob());
  make("a", { href, download: about.title + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Make a handler that keeps a button from being pressed twice, and tells of a mistake. */
function working(action) {
  return async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (control.ariaDisabled) return;
    control.ariaDisabled = "true";
    await action(event).catch((error) => tell(error.message, { mistake: true }));
    control.ariaDisabled = null;
  };
}

const suggest = (list, names) => fill(byId(list), names.map((name) => option(name)));
