// Shows a panel's words as plain text, at once, and its plots when plotly.js has arrived.
// The page's style sheet sets the type size (--bt-scale) and may set the height (--bt-height).

import { arrange, separateLabels } from "./arrange.js";
import { improveControls, stopPlaying } from "./controls.js";
import { redraw } from "./redraw.js";
import { asSvg, download, printAlone } from "./save.js";

// Shared by all the panels on a page. A page that has plotly.js may put a promise of it here.
const page = (globalThis.banditTeach ??= {});
page.plotly ??= new Promise((resolve) => (page.loaded = resolve));

// One view at a time asks its kernel for plotly.js. If that view or kernel stops, another view asks.
function fetchPlotly(model, el, signal) {
  if (!page.loaded || signal.aborted) return;
  const isGone = (view) => !view?.isConnected || view.closest(".jupyter-widgets-disconnected");
  if (!isGone(el) && (isGone(page.asker) || performance.now() - page.asked > 20000)) {
    Object.assign(page, { asker: el, asked: performance.now() });
    model.send("send plotly");
  }
  setTimeout(fetchPlotly, 250, model, el, signal);
}

function receivePlotly(message, buffers) {
  if (message !== "plotly" || !page.loaded) return;
  const module = { exports: {} };
  // Hiding `define` keeps the bundle from registering itself with a page's RequireJS.
  const source = new TextDecoder().decode(buffers[0]);
  new Function("module", "exports", "define", source)(module, module.exports);
  page.loaded(module.exports);
  delete page.loaded;
}

function element(parent, tag, className = "", text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.className = className;
  child.textContent = text;
  return child;
}

const VERDICTS = { __proto__: null, "✓": "bt-holds", "✗": "bt-fails" };

function fillTable(table, rows) {
  table.replaceChildren();
  rows.forEach((row, i) => {
    const line = element(table, "tr");
    row.forEach((cell, j) => {
      const place = element(line, i || !cell ? "td" : "th", VERDICTS[cell.match(/[✓✗]/)] ?? "");
      place.dataset.column = rows[0][j];
      for (const part of cell.split(/([✓✗])/)) {
        if (VERDICTS[part]) element(place, "b", "bt-mark", part);
        else place.append(part);
      }
    });
  });
}

// A table that is too wide for its box is shown as a list, so that no column is hidden.
function fitTable(table) {
  table.classList.remove("bt-listed");
  table.classList.toggle("bt-listed", table.scrollWidth > table.clientWidth + 1);
}

// Replaces INK of styles.py, and its tints, with the theme's text colour.
function themed(figure, ink) {
  const rgb = ink.match(/[\d.]+/g)?.slice(0, 3) ?? [34, 34, 35];
  return JSON.parse(figure.replaceAll("#222223", ink).replaceAll("rgba(34,34,35,", `rgba(${rgb},`));
}

// A picture must reach the screen before the next is drawn, or a rough one would never be seen.
function painted() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    setTimeout(resolve, 100); // a hidden tab has no frames
  });
}

// Offers the way back to a picture: a link if the page can give one, and otherwise the Python call.
// Returns a function that takes the picture's `call`, as calls.py describes it.
function offerCall(el, row) {
  const [link, button] = [element(row, "a", "bt-link", "Link"), element(row, "button", "", "Python call")];
  const box = element(el, "div", "bt-call");
  const [code, note] = [element(box, "code"), element(box, "span")];
  note.role = "status";
  box.hidden = link.hidden = button.hidden = true;
  let caveat;
  link.onclick = button.onclick = async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // the browser opens another tab
    event.preventDefault();
    box.hidden = false;
    if (!link.hidden) history.replaceState(null, "", link.href);
    try {
      await navigator.clipboard.writeText(code.textContent);
      note.textContent = `Copied. ${caveat}`;
    } catch {
      getSelection().selectAllChildren(code); // without HTTPS, only the reader can copy
    }
  };
  return (call = {}) => {
    const address = page.link?.(el, call);
    if (address) link.href = address;
    link.hidden = !address;
    button.hidden = Boolean(address) || !call.python;
    const lacking = (address ? call.own : call.missing)?.join(" and ");
    caveat = !lacking ? "" : address ? `The link does not hold ${lacking}, which the lesson's code gives.` : `Put your own ${lacking} in place of the dots.`;
    code.textContent = address || call.python;
    note.textContent = caveat;
  };
}

// `model` is the View of view.py. Returns a function that removes the picture.
function show(model, el) {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  el.classList.add("bt-view");
  element(el, "div", "bt-working", "working…");
  const notice = element(el, "div", "bt-notice");
  const box = element(el, "div", "bt-plot");
  const table = element(el, "table", "bt-table");
  const sentence = element(el, "p", "bt-sentence");
  const traceback = element(el, "pre", "bt-traceback");
  const saving = element(el, "div", "bt-save");
  const showCall = offerCall(el, saving);
  saving.append("Save as");
  box.role = "img";
  notice.role = "alert";
  sentence.ariaLive = "polite";
  let panel, width, waiting;
  let drawing = Promise.resolve();

  function say() {
    const picture = model.get("picture");
    el.classList.toggle("bt-failed", Boolean(picture.error));
    el.classList.toggle("bt-bug", Boolean(picture.traceback)); // :has() would slow every redraw
    sentence.textContent = picture.error || picture.sentence;
    traceback.textContent = picture.traceback;
    box.ariaLabel = picture.description;
    if (picture.error) return;
    fillTable(table, picture.rows ?? []);
    showCall(picture.call);
  }

  function flag() {
    el.classList.toggle("bt-busy", Boolean(model.get("busy")));
    notice.textContent = model.get("notice");
  }

  // The latest picture, fitted to the box, or nothing if it has no plots.
  function fitted() {
    const style = getComputedStyle(el);
    const figure = themed(model.get("picture").figure, style.color);
    box.hidden = !figure.layout.xaxis;
    if (box.hidden) return;
    const number = (name) => parseFloat(style.getPropertyValue(name)) || undefined;
    const room = { scale: number("--bt-scale"), height: number("--bt-height") };
    arrange(figure, { width: el.clientWidth || 700, family: style.fontFamily, ...room });
    box.style.height = `${figure.layout.height}px`;
    return figure;
  }

  // Draws take turns, and each shows the latest picture. So at most one needs to wait.
  function draw() {
    if (!panel || !model.get("picture").figure) return;
    if (table.firstChild) fitTable(table);
    if (waiting) return;
    if (page.loaded || width === undefined) fitted(); // so that the page does not jump later
    waiting = true;
    drawing = drawing.then(() => page.plotly).then(drawNow).catch((error) => {
      notice.textContent = `plotly could not draw this picture: ${error.message}`;
    }).then(count).then(painted);
  }

  async function drawNow(Plotly) {
    waiting = false;
    if (signal.aborted || !model.get("picture").figure) return;
    if (width !== el.clientWidth) Plotly.purge(box); // or a legend that had wrapped keeps its place
    width = el.clientWidth;
    const figure = fitted();
    if (!figure) return;
    await redraw(Plotly, box, figure);
    separateLabels(box);
  }

  function count() {
    if (!el.dataset.drawn) model.send("drawn");
    el.dataset.drawn = Number(el.dataset.drawn ?? 0) + 1; // tests and benchmarks wait on this
  }

  function attach() {
    if (signal.aborted) return;
    if (!el.isConnected) return setTimeout(attach, 30);
    panel = el.closest(".bt-panel") ?? el;
    const { call } = model.get("picture");
    showCall(call); // a link depends on the panel's place in the page
    const link = call && page.linkedValues?.(el, call);
    if (link) model.send({ link });
    improveControls(panel, model, signal);
    fetchPlotly(model, el, signal);
    visibility.observe(panel);
    draw();
  }

  for (const [kind, deliver] of Object.entries({ SVG: download, PDF: printAlone })) {
    element(saving, "button", "", kind).onclick = async () => {
      const picture = model.get("picture");
      const name = picture.question.toLowerCase().match(/[\p{L}\d]+/gu)?.join("-");
      deliver(await asSvg(picture, await page.plotly), name ?? "picture");
    };
  }

  const listeners = Object.entries({
    "msg:custom": receivePlotly,
    "change:picture": () => (say(), draw()),
    "change:busy": flag,
    "change:notice": flag,
  });
  for (const [event, listener] of listeners) model.on(event, listener, lifetime);
  el.addEventListener("bt-redraw", draw); // for a page that has changed --bt-scale or --bt-height
  el.addEventListener("bt-stop", () => stopPlaying(panel));
  const visibility = new IntersectionObserver((seen) => seen.at(-1).isIntersecting || stopPlaying(panel));
  const size = new ResizeObserver(() => el.clientWidth && el.clientWidth !== width && draw());
  const theme = new MutationObserver(() => setTimeout(draw, 300));
  size.observe(el);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  say();
  flag();
  setTimeout(attach);
  return () => {
    lifetime.abort();
    model.off?.(null, null, lifetime);
    for (const observer of [visibility, size, theme]) observer.disconnect();
    page.plotly.then((Plotly) => Plotly.purge(box));
  };
}

// Shows a picture without a kernel. `Plotly` may be a promise.
export function showStill(el, picture, Plotly) {
  page.loaded?.(Plotly);
  delete page.loaded;
  return show({ get: (name) => ({ picture })[name], on() {}, send() {} }, el);
}

async function render({ model, el }) {
  return show((await model.widget_manager?.get_model(model.get("source"))) ?? model, el);
}

export default { render };
