// Python's own thread, so that the page stays free. It passes messages to and from kernel.py.

let handle, write;

async function start({ runtime, files }) {
  const { loadPyodide } = await import(`${runtime}pyodide.mjs`);
  const contents = Promise.all(files.map(({ url }) => fetched(url)));
  // The list of archives changes with every edition, so a cached one may name files that are gone.
  const lock = await (await fetch(`${runtime}pyodide-lock.json`, { cache: "no-cache" })).json();
  const problems = [];
  const pyodide = await loadPyodide({
    indexURL: runtime,
    lockFileContents: lock,
    packageBaseUrl: runtime,
    packages: ["course"],
    stdout() {},
    stderr: (line) => problems.push(line),
    stdin: () => null,
  });
  if (!pyodide.loadedPackages.course)
    throw new Error(problems.at(-1) ?? "The course did not arrive.");
  const folder = pyodide.FS.cwd();
  write = (name, content) => {
    const path = `${folder}/${name}`;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, content);
  };
  for (const [i, bytes] of (await contents).entries()) write(files[i].name, bytes);
  pyodide.registerJsModule("page", {
    post: (text, buffers) => postMessage({ text, buffers: buffers.toJs() }),
    install(name) {
      const request = new XMLHttpRequest(); // an import cannot wait for a promise
      request.open("GET", runtime + lock.packages[name].file_name, false);
      request.responseType = "arraybuffer";
      request.send();
      pyodide.unpackArchive(request.response, "zip", {
        extractDir: pyodide.runPython(SITE_PACKAGES),
      });
    },
  });
  handle = pyodide.pyimport("page_kernel").handle;
  postMessage({ text: '{"kind": "ready"}' });
}

const SITE_PACKAGES = "__import__('site').getsitepackages()[0]";

async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

const fail = (reason) => postMessage({ text: JSON.stringify({ kind: "failed", reason }) });

// If its WebAssembly does not arrive or will not start, Pyodide only warns, and waits for ever.
const { warn } = console;
console.warn = (message, ...rest) => {
  if (/wasm instantiation failed/.test(message)) fail("It could not be fetched or started.");
  warn(message, ...rest);
};

onmessage = async ({ data }) => {
  try {
    if (data.file) write(data.file, data.content);
    else if (handle) handle(data.text, data.buffers);
    else await start(data);
  } catch (error) {
    fail(error.message);
  }
};
