// A lesson's page. Its stored outputs show at once; Python loads behind them and takes over.

import { Cell } from "./cell.js";
import { linkPanels } from "./links.js";
import { approached, element, Outputs, plotly, typeset } from "./outputs.js";
import { listExercises, progress, PROGRESS_FILE } from "./progress.js";
import { Python } from "./python.js";
import { absorbSaved, publishedNotebook, watch, withWork } from "./work.js";

const PAUSE = 1500; // ms. Cells that are out of sight run only after the reader has paused this long.
const $ = (selector) => document.querySelector(selector);
const { name, files, published } = JSON.parse($("#lesson").textContent);
const lesson = { name, published, advance, help, layOut, cells: () => withWork(name, published) };
const known = new Map(); // by id
const questions = []; // hints and solutions that wait for Python
const calm = Promise.withResolvers(); // the cells in sight have run, or Python has failed
let cells = [];
let lastTouch = 0;
let python, timer, exercises, lastPasses;

/** Updates the page from the kept work, which includes the reader's own cells. */
function layOut() {
  let previous;
  const work = lesson.cells();
  for (const box of document.querySelectorAll(".own")) {
    if (work.some(({ id, cell_type }) => id === box.id && (cell_type === "code") === known.has(id)))
      continue;
    box.remove();
    known.delete(box.id);
  }
  for (const { id, cell_type, source } of work) {
    let box = document.getElementById(id);
    if (!box) {
      box = $(
        `template#own-${cell_type === "code" ? "code" : "note"}`,
      ).content.firstElementChild.cloneNode(true);
      box.id = id;
      if (previous) previous.after(box);
      else $("main").prepend(box);
    }
    const original = published.find((cell) => cell.id === id);
    if (cell_type === "code" && !known.has(id)) known.set(id, new Cell(lesson, id, box, original));
    if (cell_type !== "code" && !original && box.source !== source) {
      box.replaceChildren();
      new Outputs(Object.assign(box, { source })).add({ data: { "text/markdown": source } });
    }
    previous = box;
  }
  for (const cell of known.values()) cell.follow();
  cells = work.map(({ id }) => known.get(id)).filter(Boolean);
}

/** Runs the next cell, if Python is free: what was asked for, then what is in sight, then the rest. */
function advance() {
  clearTimeout(timer);
  showStatus();
  if (python?.state === "failed") calm.resolve();
  if (python?.state !== "ready" || python.requests.size) return;
  if (questions.length) return questions[0]();
  const waiting = cells.filter((cell) => cell.waiting);
  const pause = lastTouch + PAUSE - performance.now();
  let wanted = waiting.find((cell) => cell.asked) ?? waiting.find((cell) => cell.near);
  if (wanted) lastTouch = performance.now();
  else if (pause > 0) timer = setTimeout(advance, pause);
  else {
    calm.resolve();
    wanted = waiting[0];
  }
  if (!wanted) return;
  const needed = (cell) => (wanted.standsAlone ? cell.imports : !cell.standsAlone);
  const next = waiting.find((cell) => cell === wanted || needed(cell));
  if (exercises) python.write(PROGRESS_FILE, passes());
  next.run(python);
}

const passes = () => progress(exercises, (lesson, id) => `${lesson}.html#${id}`);

/** Follows the kept work, which another tab or page may have changed. */
function catchUp() {
  layOut();
  const latest = exercises && passes();
  if (latest !== lastPasses) for (const cell of cells) cell.waiting ||= cell.showsProgress && !cell.stopped;
  lastPasses = latest;
  advance();
}

function help(call, outputs) {
  const code = `__import__("bandit_teach.exercises").exercises.${call}`;
  const output = (output) => (outputs.clear(), outputs.add(output), outputs.settle());
  if (!outputs.list.length) outputs.add({ data: { "text/plain": "Waiting for Python…" } });
  async function done() {
    questions.shift(); // only now, so that it is asked again if Python restarts first
    const box = outputs.element.parentElement;
    await MathJax.whenReady(() => {});
    // It has grown. Show as much of it as fits, unless the reader has moved on.
    const { top } = box.getBoundingClientRect();
    if (top > 0 && top < innerHeight) box.scrollIntoView({ block: "nearest" });
  }
  questions.push(() => python.send({ code }, { output, done }));
  advance();
}

function showStatus() {
  let state = python?.state ?? "loading";
  if (
    state === "ready" &&
    (python.requests.size || cells.some((cell) => cell.waiting && cell.near))
  )
    state = "working";
  const words = {
    loading: "Loading Python…",
    working: "Working…",
    ready: cells.some((cell) => cell.stopped) ? "Live, but a cell is stopped" : "Live",
    failed: `Python has failed. ${python?.reason}`,
  };
  if ($("#status").textContent !== words[state]) $("#status").textContent = words[state];
  document.body.dataset.python = state;
  document.body.dataset.waiting = cells.filter((cell) => cell.waiting || cell.running).length;
}

function restart({ blame = false, asEdited = false }) {
  python?.end();
  for (const cell of cells) cell.restart(blame);
  python = new Python(files, advance);
  if (asEdited) for (const cell of cells) if (cell.isEdited || cell.stopped) cell.ask();
  advance();
}

async function download() {
  const notebook = (await publishedNotebook(name)) ?? { cells: published, metadata: {} };
  const saved = withWork(name, notebook.cells).map(
    ({ id, cell_type, source, metadata, attachments, outputs }) => {
      const cell = known.get(id);
      const code = cell && {
        execution_count: null,
        outputs: cell.isEdited || notebook.cells === published ? cell.outputs.stored() : outputs,
      };
      return { id, cell_type, source, metadata, attachments, ...code };
    },
  );
  const kernelspec = { name: "python3", display_name: "Python 3", language: "python" };
  const metadata = {
    kernelspec,
    bandit_teach: { ...notebook.metadata.bandit_teach, kept: Date.now() },
  };
  const file = new Blob([
    JSON.stringify({ cells: saved, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1),
  ]);
  const link = element(document.body, "a", {
    href: URL.createObjectURL(file),
    download: `${name}.ipynb`,
  });
  link.click();
  link.remove();
}

$("#stop").onclick = $("#retry").onclick = () => restart({ blame: true });
$("#again").onclick = () => restart({ asEdited: true });
$("#download").onclick = download;
addEventListener(
  "click",
  ({ target }) => target.closest("#menu > summary") || ($("#menu").open = false),
);
$("#menu").onkeydown = ({ key }) => {
  if (key !== "Escape") return;
  $("#menu").open = false;
  $("#menu > summary").focus();
};
$("#menu").addEventListener("focusout", ({ relatedTarget: next }) => {
  if (next && !$("#menu").contains(next)) $("#menu").open = false;
});
addEventListener("unkept", () => ($("#unkept").hidden = false));
for (const type of ["pointerdown", "pointermove", "keydown"]) {
  addEventListener(
    type,
    (event) => (event.buttons || event.key) && (lastTouch = performance.now()),
    true,
  );
}

// The panels draw again when this attribute changes, as it does in JupyterLab.
matchMedia("(prefers-color-scheme: dark)").onchange = ({ matches }) =>
  (document.body.dataset.jpThemeName = matches ? "dark" : "light");

layOut();
linkPanels(published, (id) => known.get(id));
watch(catchUp);
absorbSaved({ [name]: published }).then(catchUp);
listExercises().then((listed) => ((exercises = listed), catchUp()), console.warn);
// On a slow connection, the pictures load first.
Promise.race([plotly, new Promise((resolve) => addEventListener("load", resolve))]).then(
  () => python || restart({}),
);
const unset = new Set(document.querySelectorAll(".prose"));
const typesetOnce = (block) => unset.delete(block) && typeset(block);
for (const block of unset) approached(block).then(() => typesetOnce(block));
await calm.promise;
for (const block of unset) {
  await typesetOnce(block);
  await new Promise((resolve) => setTimeout(resolve)); // a block at a time, so that the page scrolls
}
document.body.dataset.typeset = "";
