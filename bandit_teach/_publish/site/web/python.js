// The page's connection to one Python. Stop ends its worker, because an interrupt would need
// shared memory, and that needs headers which a static host does not send.

import { ROOT } from "./work.js";

export class Python {
  state = "loading"; // then "ready", or "failed" with a reason
  requests = new Map(); // those not yet answered in full
  #count = 0;
  #arrivals = Promise.resolve();

  constructor(files, changed) {
    this.changed = changed;
    this.worker = new Worker(new URL(`static/worker.js?${VERSION}`, ROOT), { type: "module" });
    this.worker.onerror = () => this.#fail("Its script did not load.");
    this.worker.onmessage = ({ data }) => {
      // In order, though the widgets' code may still be on its way.
      const receive = () => this.#receive(JSON.parse(data.text), data.buffers);
      this.#arrivals = this.#arrivals.then(receive).catch((error) => this.#fail(error.message));
    };
    const url = (name) =>
      new URL(`live/files/${name.split("/").map(encodeURIComponent).join("/")}`, ROOT).href;
    const runtime = new URL("live/static/pyodide/", ROOT).href;
    this.worker.postMessage({ runtime, files: files.map((name) => ({ name, url: url(name) })) });
    this.manager = import("./widgets.js").then(({ Manager }) => new Manager(this));
  }

  /** Sends code to run, or a widget's message. Returns the request's id. */
  send(message, { output, done }, buffers = []) {
    const id = `request-${++this.#count}`;
    this.requests.set(id, { output, done });
    this.worker.postMessage({ text: JSON.stringify({ id, ...message }), buffers });
    this.changed();
    return id;
  }

  /** Puts a text file in Python's folder. */
  write(file, content) {
    this.worker.postMessage({ file, content });
  }

  end() {
    this.worker.terminate();
    this.requests.clear();
    this.state = "ended";
    this.changed = () => {};
  }

  async #receive(message, buffers) {
    const manager = await this.manager;
    if (["ended", "failed"].includes(this.state)) return;
    const request = this.requests.get(message.parent);
    if (message.kind.startsWith("comm_")) return manager.receive(message, buffers);
    if (message.kind === "output")
      return (await manager.caught(message)) || request?.output?.(message.output);
    if (message.kind === "failed") return this.#fail(message.reason);
    this.state = "ready";
    this.requests.delete(message.parent);
    request?.done?.();
    this.changed();
  }

  #fail(reason) {
    this.worker.terminate();
    Object.assign(this, { state: "failed", reason: reason.trim().split("\n").at(-1) });
    this.changed();
  }
}
