// What `exercises.progress` reads on the website, where passes are not kept in saved notebooks.

import { entries, ROOT } from "./work.js";

export const PROGRESS_FILE = ".progress.json";

/** The site's lessons that have exercises: [name, title, {exercise: its cell's id}]. */
export const listExercises = async () =>
  (await fetch(new URL("exercises.json", ROOT), { cache: "no-cache" })).json();

/** The file's text. `address` takes a lesson's name and a cell's id. */
export function progress(lessons, address) {
  const rows = lessons.map(([lesson, title, cells]) => {
    const work = entries(lesson);
    const names = Object.keys(cells);
    const addresses = names.map((name) => [name, address(encodeURIComponent(lesson), cells[name])]);
    return [title, Object.fromEntries(addresses), names.filter((name) => work.get(cells[name])?.done)];
  });
  return JSON.stringify(rows);
}
