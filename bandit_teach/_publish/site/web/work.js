// The reader's work, which a lesson's page and JupyterLite share. Only edits are kept, so the rest
// of a lesson is always the latest. Each cell has an entry of its own, so tabs never overwrite
// each other's cells, and it is in localStorage, whose writes are done before any reload.
//
// An entry has the cell's `source` (null: as published, or removed), the `time` of that edit, its
// `cell_type`, its place (`after` a cell, or at `index`), the checksum of the text that it was
// `based` on, the last source that `ran` to its end, and whether its exercise is `done`.

import FIRST_RELEASE from "./first_release.json"; // each cell's checksum: those cells bore none

export const ROOT = new URL("..", import.meta.url);
const prefix = (lesson) => `bandit-teach:${ROOT.pathname}${lesson}/`;

export const text = (lines) => [lines ?? ""].flat().join("");
const exerciseIn = (source) => source.match(/exercises\.check\(\s*["'](\w+)/)?.[1];

export function entries(lesson) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix(lesson)));
    return new Map(
      keys.map((key) => [key.slice(prefix(lesson).length), JSON.parse(localStorage[key])]),
    );
  } catch {
    return new Map(); // a browser that forbids storage; `keep` reports it
  }
}

function keep(lesson, id, change) {
  try {
    const key = prefix(lesson) + id;
    localStorage[key] = JSON.stringify({ ...JSON.parse(localStorage[key] ?? "{}"), ...change });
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
  keep(lesson, id, { source, time, cell_type, index, after: cells[index - 1]?.id, ...first });
}

export const forget = (lesson, id) =>
  keep(lesson, id, { source: null, ran: null, time: Date.now() });

/** Notes that an edit has run to its end, and whether it passed. An exercise once done stays so. */
export function keepRun(lesson, id, code, outputs) {
  if (entries(lesson).get(id)?.source !== code) return;
  const passed = outputs.some(({ data }) => text(data?.["text/plain"]).startsWith("✓"));
  keep(lesson, id, { ran: code, ...(passed && { done: true }) });
}

/** Calls back when another tab changes the work, or may have while this one was out of sight. */
export function watch(changed) {
  addEventListener("storage", changed);
  addEventListener("pageshow", (event) => event.persisted && changed());
}

/** `cells` with the reader's edits. A cell that they added, or whose original is gone, is put in. */
export function withWork(lesson, cells, published = cells) {
  const merged = cells.map((cell) => ({ ...cell }));
  for (const [id, entry] of [...entries(lesson)].sort(([, a], [, b]) => a.index - b.index)) {
    const at = merged.findIndex((cell) => cell.id === id);
    const source = entry.source ?? published.find((cell) => cell.id === id)?.source;
    if (at >= 0 && source === undefined) merged.splice(at, 1);
    else if (at >= 0) merged[at].source = source;
    else if (entry.source) {
      const place = merged.findIndex((cell) => cell.id === entry.after) + 1 || entry.index;
      const code = entry.cell_type === "code" && { outputs: [], execution_count: null };
      merged.splice(place, 0, { id, cell_type: entry.cell_type, source, metadata: {}, ...code });
    }
  }
  return merged;
}

/** Takes in the edits of a whole saved notebook, where they are the newer. Says if it had any. */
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

/** Takes in what JupyterLite has saved of these lessons, given as {name: published cells}. */
export async function absorbSaved(lessons) {
  const answer = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  const name = `JupyterLite Storage - ${ROOT.pathname}live/`;
  if (!(await indexedDB.databases()).some((database) => database.name === name)) return;
  const database = await answer(indexedDB.open(name));
  try {
    for (const [lesson, published] of Object.entries(lessons)) {
      const file = await answer(
        database.transaction("files").objectStore("files").get(`${lesson}.ipynb`),
      );
      if (file?.content?.cells) absorb(lesson, file.content, file.last_modified, published);
    }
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
