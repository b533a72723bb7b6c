// Runs lessons in a built site's Python, as their pages do: `node in_pyodide.mjs PYODIDE`.
// Reads {lesson: [code, …]}, and writes {lesson: [outputs, …]}.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const lessons = Object.entries(JSON.parse(readFileSync(0, "utf8")));
if (!lessons.length) process.exit();
const { loadPyodide } = await import(pathToFileURL(`${process.argv[2]}/pyodide.mjs`));
const pyodide = await loadPyodide({ packages: ["course"], stdout() {} });
let messages;
pyodide.registerJsModule("page", {
  post: (text) => text.startsWith('{"kind": "output"') && messages.push(JSON.parse(text).output),
  install(name) {
    throw new Error(`A lesson should not need the rest of ${name}.`);
  },
});
pyodide.FS.writeFile(".progress.json", "[]"); // as progress.js would, for a site with no exercises
const { handle, shell } = pyodide.pyimport("page_kernel");

const results = {};
for (const [lesson, cells] of lessons) {
  shell.reset();
  results[lesson] = cells.map((code) => {
    messages = [];
    handle(JSON.stringify({ id: "cell", code }), []);
    return messages;
  });
}
process.stdout.write(JSON.stringify(results));
