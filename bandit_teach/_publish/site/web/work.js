// The reader's work, which a lesson's page and JupyterLite share. Only edits are kept, so the rest
// of a lesson is always the latest. Each cell has its own entry, so tabs never overwrite each
// other's cells. The entries are in localStorage, whose writes finish before any reload.
//
// An entry has:
//   source     the cell's text, or null if it is as published or has been removed
//   cell_type  as in a notebook
//   time       when it was edited
//   after      the id of the cell above it; `index` is its position
//   layout     the ids of all the lesson's cells at that time
//   based      the checksum of the published text that was edited
//   ran        the last source that ran to its end
//   stopped    the source that the reader had to stop, until that source runs to its end
//   passed     the last source that ran, if it passed its exercise
//   done       whether its exercise has ever been passed

// 0.1.0's cells had no checksums, and 0.2.0's entries no layouts. Later releases need no such list.
import FIRST_RELEASE from "./first_release.json" with { type: "json" };
import SECOND_RELEASE from "./second_release.json" with { type: "json" };
import { guarded } from "./notices.js";

export const ROOT = new URL("..", import.meta.url);
const prefix = (lesson) => `bandit-teach:${ROOT.pathname}${lesson}/`;

export const text = (lines) => [lines ?? ""].flat().join("");
const exerciseIn = (source) => source.match(/exercises\.check\(\s*["'](\w+)/)?.[1];

export function entries(lesson) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix(lesson)));
    return new Map(keys.map((key) => [key.slice(prefix(lesson).length), stored(key)]));
  } catch {
    return new Map(); // a browser that forbids storage; `keep` reports it
  }
}

/** A damaged entry counts as empty, so that it does not hide the others. */
function stored(key) {
  try {
    return { ...JSON.parse(localStorage[key]) };
  } catch {
    return {};
  }
}

function keep(lesson, id, change) {
  try {
    const key = prefix(lesson) + id;
    localStorage[key] = JSON.stringify({ ...stored(key), ...change });
  } catch {
    dispatchEvent(new Event("unkept"));
  }
}

/** Keeps the text of a cell, and its place among `cells`. */
export function keepCell(lesson, cells, cell, published, time = Date.now()) {
  const { id, source, cell_type } = cell;
  const original = published.find((other) => other.id === id);
  if (source === original?.source) return forget(lesson, id);
  const index = cells.findIndex((other) => other.id === id);
  const based = (cell.metadata ?? original?.metadata)?.published;
  const first = entries(lesson).get(id)?.source == null && { based };
  const place = { index, after: cells[index - 1]?.id, layout: cells.map((other) => other.id) };
  keep(lesson, id, { source, time, cell_type, ...place, ...first });
}

export const forget = (lesson, id) =>
  keep(lesson, id, { source: null, ran: null, time: Date.now() });

/** Notes that an edit has run to its end, and whether it passed. An exercise stays done. */
export function keepRun(lesson, id, code, outputs) {
  const entry = entries(lesson).get(id);
  if (entry?.stopped === code) keepStop(lesson, id, null);
  if (entry?.source !== code) return;
  const passed = lastVerdict(id, outputs) === "✓";
  keep(lesson, id, { ran: code, passed: passed ? code : null, ...(passed && { done: true }) });
}

/** The mark of the last reply about a cell's own exercise. 0.1.0's replies did not name theirs. */
function lastVerdict(id, outputs) {
  const marks = outputs.map(({ data }) => {
    const about = text(data?.["text/html"]).match(/^<div data-exercise="(\w+)"/)?.[1];
    const isOwn = !about || id.replace(/-\d+$/, "") === `exercise-${about.slice(0, 50)}`;
    return isOwn && text(data?.["text/plain"]).match(/^[✓✗]/)?.[0];
  });
  return marks.findLast(Boolean);
}

export const keepStop = (lesson, id, code) => keep(lesson, id, { stopped: code });

/** Calls back when another tab changes the work, and when the Back button returns to this page. */
export function watch(changed) {
  addEventListener("storage", changed);
  addEventListener("pageshow", (event) => event.persisted && changed());
}

/** `cells` with the reader's edits. A cell that they added, or whose original is gone, is put in. */
export function withWork(lesson, cells, published = cells) {
  const merged = [...cells];
  const byIndex = ([, a], [, b]) => (a.index ?? 0) - (b.index ?? 0);
  for (const [id, entry] of [...entries(lesson)].sort(byIndex)) {
    const at = merged.findIndex((cell) => cell.id === id);
    const source = entry.source ?? published.find((cell) => cell.id === id)?.source;
    if (at >= 0 && source === undefined) merged.splice(at, 1);
    else if (at >= 0) merged[at] = withSource(merged[at], source);
    else if (entry.source) {
      const own = withSource({ id, cell_type: entry.cell_type, metadata: {} }, source);
      merged.splice(placeFor(lesson, id, entry, merged), 0, own);
    }
  }
  return merged;
}

/** A cell with other code loses its outputs, which belong to the old code. */
function withSource(cell, source) {
  if (text(cell.source) === source) return cell;
  const notRun = cell.cell_type === "code" && { outputs: [], execution_count: null };
  return { ...cell, source, ...notRun };
}

/** Where a reader's cell belongs: at its old distance from the nearest cell that is still there. */
function placeFor(lesson, id, { after, index, layout }, cells) {
  const at = (other) => cells.findIndex((cell) => cell.id === other);
  if (at(after) >= 0) return at(after) + 1;
  const released = [SECOND_RELEASE[lesson], FIRST_RELEASE[lesson]?.map((sum) => `c${sum}`)];
  const old = [layout, ...released].find((ids) => ids?.includes(after));
  if (!old) return index;
  const places = old.filter((other) => other !== id).map(at);
  const split = old.indexOf(after) + 1;
  const above = [...places.slice(0, split).reverse(), -1]; // nearest first; -1 if it is gone
  const below = [...places.slice(split), cells.length];
  const up = above.findIndex((place, i) => place >= 0 || i === split);
  const down = below.findIndex((place) => place >= 0);
  const [first, last] = [above[up] + 1, below[down]];
  return down < up ? Math.max(first, last - down) : Math.min(last, first + up);
}

/** Keeps the edits of a whole saved notebook, unless newer ones are kept. Returns whether it had any. */
export function absorb(lesson, notebook, modified, published = []) {
  const time = notebook.metadata.bandit_teach?.kept ?? Date.parse(modified);
  const first = FIRST_RELEASE[lesson] ?? [];
  const untouched = new Set([...first, ...published.map((cell) => cell.metadata.published)]);
  const cells = notebook.cells.map((cell) => {
    const source = text(cell.source);
    const original = !cell.metadata.published && first[cell.id?.match(/^cell-(\d+)$/)?.[1]];
    if (!original) return { ...cell, source, id: cell.id ?? `c${checksum(source)}` };
    const id = exerciseIn(source) ? `exercise-${exerciseIn(source)}` : `c${original}`;
    return { ...cell, source, id, metadata: { published: original } };
  });
  const edited = cells.filter(({ source, metadata }) => {
    return source && checksum(source) !== metadata.published && !untouched.has(checksum(source));
  });
  for (const cell of edited) {
    if (entries(lesson).get(cell.id)?.time >= time) continue;
    keepCell(lesson, cells, cell, published, time);
    if (cell.execution_count) keepRun(lesson, cell.id, cell.source, cell.outputs);
  }
  return edited.length > 0;
}

const UNREAD = `This page could not read the notebooks that are saved in JupyterLite. They are not
changed. If some of your work is missing here, choose Menu ▸ Open as a notebook in its lesson.`;

/** Keeps the edits that JupyterLite has saved in these lessons, given as {name: published cells}. */
export function absorbSaved(lessons) {
  const one = guarded(UNREAD, async ([lesson, published]) => {
    const file = await savedFile(`${lesson}.ipynb`);
    if (file) absorb(lesson, file.content, file.last_modified, published);
  });
  return Promise.all(Object.entries(lessons).map(one));
}

/** A file in JupyterLite's own store, if it has one. This leans on how JupyterLite stores files. */
export async function savedFile(path) {
  const answer = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  const name = `JupyterLite Storage - ${ROOT.pathname}live/`;
  if (!(await indexedDB.databases()).some((database) => database.name === name)) return;
  const database = await answer(indexedDB.open(name));
  try {
    return await answer(database.transaction("files").objectStore("files").get(path));
  } finally {
    database.close();
  }
}

/** A lesson's notebook as the site has it, or undefined if it has none or cannot be reached. */
export async function publishedNotebook(lesson) {
  const url = new URL(`live/files/${encodeURIComponent(lesson)}.ipynb`, ROOT);
  try {
    const notebook = await (await fetch(url, { cache: "no-cache" })).json();
    return notebook.metadata.bandit_teach && notebook;
  } catch {}
}

/** CRC-32, as in edition.py. The browser's own hashes need HTTPS. */
function checksum(source) {
  let sum = -1;
  for (const byte of new TextEncoder().encode(source)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 && 0xedb88320);
  }
  return ~sum >>> 0;
}
