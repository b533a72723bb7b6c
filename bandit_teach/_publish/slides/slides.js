// Arranges Voilà's cells into slides, makes each slide fit, and handles the keys.

// Font sizes to try, as multiples of 20 px for text, and of JupyterLab's for panels and tables.
const SCALES = {
  text: [1.6, 1.5, 1.4, 1.3, 1.2, 1.1, 1, 0.9, 0.8],
  panel: [1.5, 1.4, 1.3, 1.2, 1.1, 1, 0.9],
  table: [1.8, 1.7, 1.6, 1.5, 1.4, 1.3, 1.2, 1.1, 1],
};
const PLOT_HEIGHT = { least: 200, wanted: 340, besideTable: 260, most: 560 };
const deck = document.getElementById("rendered_cells");
const neighbours = document.querySelector(".bt-bar").dataset;
const slides = [];
const heightAfterFit = new Map();
const inAddress = () => parseInt(location.hash.slice(1)) - 1 || 0;
let current = inAddress();

function addSlide() {
  const slide = deck.appendChild(document.createElement("section"));
  slide.className = "bt-slide";
  slide.appendChild(document.createElement("div")).append(document.createElement("header"));
  slides.push(slide);
}

// Printed output and folded code stay with the words that introduce them, and a picture with its
// caption.
function arrange() {
  let hasWords = false;
  let hasCaption = false;
  for (const cell of deck.querySelectorAll("[cell-index]")) {
    const words = Boolean(cell.querySelector(".jp-MarkdownCell"));
    const output = cell.querySelector(".jp-OutputArea-child");
    const picture = /"(application\/vnd\.|image\/)[^"]*":/.test(output?.parentNode.innerHTML);
    if (!words && !output && !cell.querySelector(".bt-code")) continue;
    if (words || !(picture ? hasCaption : hasWords)) addSlide();
    slides.at(-1).firstChild.append(cell);
    hasWords = words;
    hasCaption = Boolean(cell.querySelector(".bt-caption"));
  }
  if (!slides.length) addSlide();
}

// A slide with no heading of its own repeats the last one, with its formulas as typeset by now.
function repeatHeading(slide) {
  if (slide.querySelector("h1, h2")) return;
  const earlier = slides.slice(0, slides.indexOf(slide));
  const heading = earlier.flatMap((each) => [...each.querySelectorAll("h1, h2")]).at(-1);
  slide.querySelector("header").replaceChildren(...(heading?.cloneNode(true).childNodes ?? []));
}

function spareHeight(slide) {
  const style = getComputedStyle(slide);
  const padding = parseFloat(style.paddingTop) + parseFloat(style.paddingBottom);
  return slide.clientHeight - padding - slide.firstChild.offsetHeight;
}

const tooWide = (box) => box.scrollWidth > box.clientWidth + 2;

// Set a property to the first of the values that is good enough, or else to the last.
// Each try lays the slide out again, so the search starts from the value in use.
function choose(slide, property, values, good) {
  const isGood = (i) => (slide.style.setProperty(property, values[i]), good());
  let i = Math.max(0, values.indexOf(Number(slide.style.getPropertyValue(property))));
  while (i > 0 && isGood(i - 1)) i--;
  while (!isGood(i) && i < values.length - 1) i++;
}

// Take the largest font size that fits, with answers open and room left for a good picture.
function fit(slide) {
  repeatHeading(slide);
  const unit = Math.min(innerWidth / 1280, innerHeight / 720);
  const plot = slide.querySelector(".bt-plot:not([hidden])");
  const table = slide.querySelector(".bt-table:has(tr)");
  const folded = [...slide.querySelectorAll("details:not([open])")];
  const room = () => (spareHeight(slide) + (plot?.offsetHeight ?? 0)) / unit;
  const wanted = plot ? PLOT_HEIGHT[table ? "besideTable" : "wanted"] : 0;
  const fits = () => room() >= wanted && ![slide.firstChild, table ?? slide].some(tooWide);
  const scales = slide.querySelector(".bt-panel") ? SCALES.panel : SCALES.text;

  for (const answer of folded) answer.open = true;
  slide.style.removeProperty("--bt-table-scale");
  table?.classList.remove("bt-listed"); // the redraw sets it again, if the table is still too wide
  choose(slide, "--bt-scale", scales.map((scale) => scale * unit), fits);
  if (table && !plot) choose(slide, "--bt-table-scale", SCALES.table, fits);
  const height = Math.max(PLOT_HEIGHT.least, Math.min(room(), PLOT_HEIGHT.most));
  for (const answer of folded) answer.open = false;
  slide.style.setProperty("--bt-height", Math.floor(height * unit));
  tellPanels(slide, "bt-redraw");
  heightAfterFit.set(slide, slide.firstChild.offsetHeight);
}

function tellPanels(slide, name) {
  for (const view of slide.querySelectorAll(".bt-view")) view.dispatchEvent(new Event(name));
}

// Formulas and panels arrive late, and a panel's words may grow. Once drawn, a panel is fitted
// again only if it overflows, so that its axes do not move.
function keepFitted(slide) {
  let fitted = false;
  let height;
  const refit = () => {
    const settled = spareHeight(slide) >= 0 || height === slide.firstChild.offsetHeight;
    if (!slide.clientHeight || (fitted && settled)) return;
    fitted = Boolean(slide.querySelector(".bt-view[data-drawn]"));
    height = slide.firstChild.offsetHeight; // or one that can never fit would be redrawn for ever
    fit(slide);
  };
  const resized = () => slide.firstChild.offsetHeight === heightAfterFit.get(slide) || refit();
  new ResizeObserver(() => requestAnimationFrame(resized)).observe(slide.firstChild);
  new MutationObserver(refit).observe(slide, { subtree: true, attributeFilter: ["data-drawn"] });
}

function show(index) {
  current = Math.max(0, Math.min(slides.length - 1, index));
  deck.style.setProperty("--current", current);
  slides.forEach((slide, i) => (slide.inert = i !== current));
  repeatHeading(slides[current]);
  document.getElementById("bt-count").value = `${current + 1} / ${slides.length}`;
  // A reload returns to this slide. The token leaves the address bar, which the whole room sees.
  history.replaceState(null, "", `${location.pathname}#${current + 1}`);
}

function go(index) {
  document.activeElement.blur();
  document.querySelector(":popover-open")?.hidePopover();
  if (index !== current && slides[current]) tellPanels(slides[current], "bt-stop");
  show(index);
}

// One key steps through the whole talk: the answer, the rest of a long slide, and then what follows.
function forward() {
  const slide = slides[current];
  const answer = slide.querySelector("details:not([open])");
  if (answer) answer.open = true;
  else if (slide.scrollHeight - slide.scrollTop > slide.clientHeight + 30) {
    slide.scrollBy(0, 0.8 * slide.clientHeight);
  } else if (current === slides.length - 1 && neighbours.next) location.assign(neighbours.next);
  else go(current + 1);
}

function back() {
  if (current === 0 && neighbours.previous) location.assign(`${neighbours.previous}#9999`);
  else go(current - 1);
}

const toggle = (selector) => slides[current].querySelectorAll(selector).forEach((e) => e.click());
const KEYS = {
  PageDown: forward,
  PageUp: back,
  Escape: () => go(current),
  Home: () => go(0),
  End: () => go(Infinity),
  a: () => toggle("summary"),
  c: () => toggle(".bt-code > button"),
  f: () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen(),
};
KEYS.ArrowRight = KEYS.ArrowDown = KEYS[" "] = KEYS.PageDown;
KEYS.ArrowLeft = KEYS.ArrowUp = KEYS.PageUp;

// A focused control keeps the keys that it uses. Page Down and Page Up always turn the page.
function belongsToControl({ key, target }) {
  if (["PageDown", "PageUp", "Escape"].includes(key)) return false;
  if (target.matches("button, summary, [type=checkbox]")) return key === " ";
  if (target.matches(".noUi-handle")) return key.length > 1;
  return target.matches("input, textarea, select") || target.isContentEditable;
}

function press(event) {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || belongsToControl(event)) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

arrange();
slides.forEach(keepFitted);
addEventListener("keydown", press, { capture: true });
document.getElementById("bt-back").onclick = back;
document.getElementById("bt-forward").onclick = forward;
addEventListener("hashchange", () => go(inAddress()));
// This also runs when Voilà first shows the page.
new ResizeObserver(() => {
  if (!deck.clientHeight) return;
  slides.forEach(fit);
  show(current);
}).observe(deck);
