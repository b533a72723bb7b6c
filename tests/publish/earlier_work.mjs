// Opens stored work with the site's own work.js: `node earlier_work.mjs WORK_JS`.
// Reads a list of {lesson, published, entries or saved}, and writes the cells that each page shows.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const work = await import(pathToFileURL(process.argv[2]));
const shown = JSON.parse(readFileSync(0, "utf8")).map(({ lesson, published, entries = {}, saved }) => {
  const stored = Object.entries(entries).map(([id, text]) => [`bandit-teach:${work.ROOT.pathname}${lesson}/${id}`, text]);
  Object.defineProperty(globalThis, "localStorage", { value: Object.fromEntries(stored), configurable: true });
  if (saved) work.absorb(lesson, saved, "2025-01-01", published);
  const kept = work.entries(lesson);
  return work.withWork(lesson, published).map(({ id, source }) => ({ id, source, done: kept.get(id)?.done }));
});
process.stdout.write(JSON.stringify(shown));
