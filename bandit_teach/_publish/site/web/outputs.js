// Shows Jupyter's outputs: those stored when the site was built, and those of the page's Python.

import { Preview } from "./preview.js";
import { showStill } from "./view.js"; // the panels' own
import { text } from "./work.js";

const WIDGET = "application/vnd.jupyter.widget-view+json";

export function element(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const script = document.querySelector("script#plotly");
export const plotly = window.Plotly
  ? Promise.resolve(window.Plotly)
  : new Promise((resolve) => script.addEventListener("load", () => resolve(window.Plotly)));
// The panels take it from here, and so do not ask Python for it.
Object.assign(globalThis.banditTeach, { plotly, loaded: undefined });

export async function typeset(block) {
  if (/\$|\\[([]|\\begin/.test(block.textContent)) {
    await MathJax.startup.promise;
    await MathJax.typesetPromise([block]);
  }
  for (const part of block.querySelectorAll("table, pre, mjx-container[display], [style*=overflow]"))
    scrollable.observe(part);
}

// A box that scrolls must take the focus, so that the arrow keys can scroll it.
const scrollable = new ResizeObserver((changes) => {
  for (const { target: box } of changes) {
    const tall = box.matches("pre") && box.scrollHeight > box.clientHeight;
    if (tall || box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
});

function preformatted(parent, properties) {
  scrollable.observe(element(parent, "pre", properties));
}

function picture(box, src, { data, metadata = {} }) {
  const alt = Object.values(metadata).find((about) => about?.alt)?.alt;
  element(box, "img", { src, alt: alt ?? (text(data["text/plain"]) || "A picture") });
}

// The widgets use the interface of MathJax 2. Only HTMLMath is typeset: a label may be a user's text.
MathJax.Hub = {
  Queue: ([, , block]) => block.matches(".widget-htmlmath-content") && typeset(block),
};

/** Resolves once an element has come within a screen of the view. */
export function approached(target) {
  return new Promise((resolve) => {
    const seen = (changes) =>
      changes.some((change) => change.isIntersecting) && resolve(observer.disconnect());
    const observer = new IntersectionObserver(seen, { rootMargin: "50%" });
    observer.observe(target);
    addEventListener("beforeprint", resolve);
  });
}

// Best first. Each fills a box, and may return a function that clears it away.
const RENDERERS = {
  async still(box, { html, picture, preview }, { outputs }) {
    box.className = "still-of";
    box = element(box, "div", { className: "bt-panel still" });
    box.innerHTML = html;
    const controls = Object.assign(box.querySelector(".bt-controls"), { inert: true });
    const early = (outputs.preview = preview && new Preview(controls, preview));
    const view = element(box, "div");
    view.style.minHeight = `${JSON.parse(picture.figure || "{}").layout?.height ?? 0}px`;
    await approached(box);
    return box.isConnected && (early ? early.show(view) : showStill(view, picture, plotly));
  },
  async [WIDGET](box, { model_id }, { outputs, python }) {
    const manager = await python.manager;
    const clear = await manager.show(model_id, box);
    outputs.preview?.handOver(await manager.get_model(model_id), box);
    outputs.preview = null;
    return clear;
  },
  async "application/vnd.plotly.v1+json"(box, figure) {
    const Plotly = await plotly;
    await Plotly.newPlot(box, { ...figure, config: { responsive: true, displaylogo: false } });
    return () => Plotly.purge(box);
  },
  "text/html"(box, html) {
    box.innerHTML = text(html);
    typeset(box);
  },
  async "text/markdown"(box, source) {
    RENDERERS["text/html"](box, (await import("./markdown.js")).toHTML(text(source)));
  },
  "text/latex": (box, source) => void typeset(element(box, "div", { textContent: text(source) })),
  "image/svg+xml": (box, svg, { output }) =>
    picture(box, `data:image/svg+xml,${encodeURIComponent(text(svg))}`, output),
  "image/png": (box, data, { output }) => picture(box, `data:image/png;base64,${data}`, output),
  "image/jpeg": (box, data, { output }) => picture(box, `data:image/jpeg;base64,${data}`, output),
  "text/plain": (box, plain) => preformatted(box, { textContent: text(plain) }),
};

export class Outputs {
  list = [];
  #clearers = [];

  constructor(area) {
    this.element = area;
  }

  clear() {
    const { element: area } = this;
    // Hold the height while the new outputs are drawn, or the page would jump.
    area.style.minHeight = `${area.offsetHeight}px`;
    for (const clearer of this.#clearers.splice(0))
      Promise.resolve(clearer).then((clear) => clear && clear());
    area.replaceChildren();
    this.list = [];
  }

  /** Stops holding the height, once any panel has drawn. */
  async settle() {
    if (this.list.some(({ data }) => data?.[WIDGET])) await Promise.all(this.#clearers);
    for (
      let tries = 0;
      tries < 100 && this.element.querySelector(".bt-view:not([data-drawn])");
      tries++
    ) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    this.element.style.minHeight = "";
  }

  add(output, python) {
    if (output.output_type === "clear") return this.clear();
    if (output.output_type === "stream") return this.#print(output);
    this.list.push(output);
    if (output.output_type === "error") {
      return preformatted(this.element, {
        className: "error",
        textContent: output.traceback.join("\n").trim(),
      });
    }
    const type = Object.keys(RENDERERS).find((type) => type in output.data);
    if (!type) return;
    const about = { output, outputs: this, python };
    this.#clearers.push(RENDERERS[type](element(this.element, "div"), output.data[type], about));
  }

  /** The outputs that a notebook can store, which leaves out the widgets. */
  stored() {
    const plain = ({ still, [WIDGET]: widget, ...data }) => data;
    return this.list.map((output) =>
      output.data ? { ...output, data: plain(output.data) } : output,
    );
  }

  #print(output) {
    if (this.list.at(-1)?.name !== output.name) {
      this.list.push({ ...output, text: "" });
      preformatted(this.element, { className: output.name });
    }
    const stream = this.list.at(-1);
    stream.text = (stream.text + output.text).slice(-50_000);
    if (/\r/.test(stream.text)) stream.text = stream.text.replace(/^.*\r(?=.)/gm, ""); // a progress bar
    const box = this.element.lastChild;
    box.frame ||= requestAnimationFrame(() =>
      Object.assign(box, { frame: 0, textContent: stream.text }),
    );
  }
}
