// Saves a document in JupyterLite at each edit, and keeps other tabs in step. A lesson also shares
// its edits with its page, and is renewed if the site has a later edition than the saved one.

import { guarded, tell } from "./notices.js";
import { listExercises, progress, PROGRESS_FILE } from "./progress.js";
import * as work from "./work.js";

const PAUSE = 300; // ms from an edit to the save. A lesson's entries do not wait for it.
const tabs = new BroadcastChannel(`bandit-teach:${work.ROOT.pathname}`);
const unsaved = new Set();
const kept = new Set(); // the documents whose edits are being saved

export const NOT_SAVED = "Your edits may not be saved as you type. Choose File ▸ Save before you leave.";
const OUT_OF_STEP = `This document was saved in another tab, and this tab could not follow. Reload it
before you edit here.`;
const STORE_CHANGED = `JupyterLite keeps its files in a new way. Files that you saved with an earlier
version of this site may not show here. Your edits to the lessons are kept.`;

// The browser should warn of unsaved edits, and not of a notebook that has only been run.
// If no document is kept, JupyterLite's own warning stays.
addEventListener("beforeunload", (event) => kept.size && !unsaved.size && event.stopImmediatePropagation(), true);

let listed;

/** Lists the passed exercises for `exercises.progress`. */
export const listPasses = guarded("exercises.progress() may be out of date here.", async (contents) => {
  const lessons = await (listed ??= listExercises());
  const content = progress(lessons, (lesson, id) => `${lesson}.ipynb#cell-id=${id}`);
  if (listPasses.latest === content) return;
  listPasses.latest = content;
  await contents.save(PROGRESS_FILE, { type: "file", format: "text", content });
  if (!(await work.savedFile(PROGRESS_FILE).catch(console.warn))) tell(STORE_CHANGED);
});

export async function keepEdits(context, contents) {
  unsaved.add(context); // until it is known that its edits can be kept
  const { model, path } = context;
  const lesson = path.replace(/\.ipynb$/, "");
  const published = model.cells && !path.includes("/") && (await work.publishedNotebook(lesson));
  const isLesson = () => published && context.path === path && !context.isDisposed; // it may be renamed
  // What the reader has written, without the outputs.
  const written = () =>
    model.sharedModel.cells?.map((cell) => ({
      id: cell.id,
      cell_type: cell.cell_type,
      source: cell.source,
    })) ?? model.toString();
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  let last, timer;
  let ownChange = false;

  /** Makes a change that is not the reader's. It never waits: an edit made meanwhile would be lost. */
  function quietly(change) {
    ownChange = true;
    try {
      change?.();
      if (isLesson()) showWork(model, lesson, published);
    } finally {
      ownChange = false;
      last = written();
    }
  }

  function edited() {
    const [before, now] = [last, written()];
    if (ownChange || same(before, now)) return;
    last = now;
    unsaved.add(context);
    if (isLesson()) {
      for (const { id } of before) if (!now.some((cell) => cell.id === id)) work.forget(lesson, id);
      for (const cell of now) {
        if (
          !same(
            cell,
            before.find(({ id }) => id === cell.id),
          )
        )
          work.keepCell(lesson, now, cell, published.cells);
      }
    }
    clearTimeout(timer);
    const save = guarded(NOT_SAVED, async () => {
      if (isLesson())
        model.setMetadata("bandit_teach", {
          ...model.getMetadata("bandit_teach"),
          kept: Date.now(),
        });
      if (!context.isDisposed) await context.save();
      if (timer === latest) unsaved.delete(context);
    });
    const latest = (timer = setTimeout(save, PAUSE));
  }

  /** Shows what another tab has saved. `context.revert` would write over an edit made as it reads. */
  async function follow() {
    // This method is private. Without it, JupyterLite asks which version to keep at the next save.
    if (!context._updateContentsModel) throw new Error("_updateContentsModel is missing");
    const [type, format] = model.cells ? ["notebook", "json"] : ["file", "text"];
    const file = await contents.get(context.path, { type, format, content: true, hash: true });
    if (context.isDisposed) return;
    if (!unsaved.has(context)) {
      quietly(() =>
        model.cells
          ? model.fromJSON(file.content)
          : model.fromString(file.content.replace(/\r\n?/g, "\n")),
      );
      model.dirty = false;
    } else if (!isLesson()) return; // JupyterLite will ask which to keep. A lesson's edits merge.
    context._updateContentsModel(file); // or the next save reports a conflict
  }

  const running = new Map(); // code and outputs, by request
  function noteRun(_, { header, parent_header: { msg_id }, content }) {
    if (header.msg_type === "execute_input")
      running.set(msg_id, { code: content.code, outputs: [] });
    const run = running.get(msg_id);
    run?.outputs.push(content);
    if (!run || content.execution_state !== "idle") return;
    running.delete(msg_id);
    const cell = isLesson() && written().find(({ source }) => source === run.code);
    if (cell) work.keepRun(lesson, cell.id, run.code, run.outputs);
    listPasses(contents);
  }

  if (isLesson()) await renew(context, contents, lesson, published);
  quietly();
  model.dirty = false;
  model.contentChanged.connect(guarded(NOT_SAVED, edited));
  context.sessionContext.iopubMessage.connect(noteRun);
  context.saveState.connect((_, state) => state === "completed" && tabs.postMessage(context.path));
  work.watch(() => isLesson() && quietly());
  tabs.addEventListener("message", ({ data }) => {
    if (data === context.path && !context.isDisposed) guarded(OUT_OF_STEP, follow)();
  });
  unsaved.delete(context);
  kept.add(context);
  document.body.dataset.keeping = path; // tests wait on this
}

function showWork(model, lesson, published) {
  const notebook = model.toJSON();
  const cells = work.withWork(lesson, notebook.cells, published.cells);
  const shown = model.sharedModel.cells;
  const ids = (list) => list.map((cell) => cell.id).join();
  if (ids(cells) !== ids(shown)) return model.fromJSON({ ...notebook, cells });
  cells.forEach(({ source }, i) => {
    if (shown[i].source === work.text(source)) return;
    shown[i].setSource(work.text(source));
    shown[i].setOutputs?.([]);
  });
}

async function renew(context, contents, lesson, published) {
  const saved = context.model.toJSON();
  const hadEdits = work.absorb(lesson, saved, context.contentsModel.last_modified, published.cells);
  if (saved.metadata.bandit_teach?.edition === published.metadata.bandit_teach.edition) return;
  if (hadEdits) {
    const now = new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-");
    await contents.save(`${lesson} (until ${now}).ipynb`, {
      type: "notebook",
      format: "json",
      content: saved,
    });
  }
  const cells = work.withWork(lesson, published.cells);
  for (const cell of cells) {
    // A picture that the reader has pasted is in the saved file alone.
    cell.attachments ??= saved.cells.find(
      ({ source }) => work.text(source) === cell.source,
    )?.attachments;
  }
  context.model.fromJSON({ ...published, cells });
  await context.save();
}
