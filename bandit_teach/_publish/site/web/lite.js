// Added to JupyterLite: it keeps every edit, gives each document an address, and suits a phone.

import { offerRestart } from "./lite_loops.js";
import { keepEdits, listPasses, NOT_SAVED } from "./lite_work.js";
import { guarded, tell } from "./notices.js";
import { ROOT, watch } from "./work.js";

const PHONE = 760; // px. Below this a side panel leaves the notebook no room.
const NO_OFFER = "To end an endless loop here, choose Kernel ▸ Restart Kernel.";
const address = new URL("live/lab/index.html", ROOT);
const workspace = new URLSearchParams(location.search).get("workspace");
if (workspace) address.searchParams.set("workspace", workspace);

// JupyterLite's own addresses would fill the history, so that Back could not leave.
const replaceState = history.replaceState.bind(history);
history.pushState = replaceState;

while (!window.jupyterapp) {
  if (document.querySelector(".jp-Document")) tell(NOT_SAVED); // it has started, and is hidden from us
  await new Promise((resolve) => setTimeout(resolve, 20));
}
const app = window.jupyterapp;
const kept = new WeakSet();

function keepAll() {
  for (const panel of app.shell.widgets("main")) {
    const { context, node } = panel;
    if (!context || kept.has(context)) continue;
    kept.add(context);
    if (panel.sessionContext) guarded(NO_OFFER, offerRestart)(panel, app.commands);
    const keep = guarded(NOT_SAVED, () => keepEdits(context, app.serviceManager.contents));
    context.ready.then(() => holdTyping(node, keep()));
    Promise.all([context.ready, app.restored]).then(makeRoom);
  }
}

/** Ignores typing until the reader's work has loaded. It would go into an old copy and be lost. */
function holdTyping(node, opening) {
  const opened = new AbortController();
  const hold = (event) => {
    event.stopPropagation();
    if (event.type !== "keydown") event.preventDefault(); // the browser keeps its own shortcuts
  };
  for (const type of ["keydown", "beforeinput", "paste", "cut", "drop"])
    node.addEventListener(type, hold, { capture: true, signal: opened.signal });
  opening.finally(() => opened.abort());
}

/** On a phone, the side panels close when a document opens. */
function makeRoom() {
  if (innerWidth >= PHONE) return;
  app.shell.collapseLeft();
  app.shell.collapseRight();
}

/** JupyterLite shows the first document in the list of files, which may load after the document. */
function afterListing(commands, { id, result }) {
  if (id !== "docmanager:show-in-file-browser") return;
  commands.commandExecuted.disconnect(afterListing); // from now on it is the reader who asks
  result.finally(makeRoom);
}

/** From the first document on, the address names the one in front, so that a copy opens it. */
function showAddress() {
  const path = app.shell.currentWidget?.context?.path;
  if (!path) return;
  address.searchParams.set("path", path);
  replaceState(history.state, "", address);
  history.pushState = history.replaceState = showAddress;
}

// Each part starts by itself, so that one that fails does not take the others with it.
guarded(NOT_SAVED, async () => {
  await app.started;
  for (const signal of [app.shell.layoutModified, app.shell.currentChanged])
    signal.connect(guarded(NOT_SAVED, keepAll));
  keepAll();
  const { contents } = app.serviceManager;
  watch(() => listPasses(contents));
  listPasses(contents);
})();
guarded("A copy of this page's address may open another document.", async () => {
  app.commands.commandExecuted.connect(afterListing);
  await app.restored;
  app.shell.currentPathChanged.connect(showAddress);
  showAddress();
})();
