// Deals Voilà's cells out to screens, makes each fit, and handles the keys.

// Type sizes to try, as multiples of JupyterLab's for panels and of 20 px for text.
const SCALES = [1.5, 1.4, 1.3, 1.2, 1.1, 1, 0.9];
const PLOT_HEIGHT = { least: 220, wanted: 340, most: 480 };
const deck = document.getElementById("rendered_cells");
const slides = [];
const inAddress = () => parseInt(location.hash.slice(1)) - 1 || 0;
let current = inAddress();

// Printed output and folded code stay with the words that introduce them.
function deal() {
  let hasWords = false;
  for (const cell of deck.querySelectorAll("[cell-index]")) {
    const words = Boolean(cell.querySelector(".jp-MarkdownCell"));
    const output = cell.querySelector(".jp-OutputArea-child");
    const picture = /"(application\/vnd\.|image\/)[^"]*":/.test(output?.parentNode.innerHTML);
    if (!words && !output && !cell.querySelector(".bt-code")) continue;
    if (words || picture || !hasWords) {
      const slide = deck.appendChild(document.createElement("section"));
      slide.className = "bt-slide";
      slides.push(slide);
      slide.append(document.createElement("div"));
    }
    slides.at(-1).firstChild.append(cell);
    hasWords = words;
  }
}

function spareHeight(slide) {
  const style = getComputedStyle(slide);
  const padding = parseFloat(style.paddingTop) + parseFloat(style.paddingBottom);
  return slide.clientHeight - padding - slide.firstChild.offsetHeight;
}

// Take the largest type that fits, with answers open and room left for a good picture.
function fit(slide) {
  const unit = Math.min(innerWidth / 1280, innerHeight / 720);
  const plot = slide.querySelector(".bt-plot:not([hidden])");
  const folded = [...slide.querySelectorAll("details:not([open])")];
  const scales = slide.querySelector(".bt-panel") ? SCALES.slice(1, -1) : SCALES;
  let room;
  for (const answer of folded) answer.open = true;
  for (const scale of scales) {
    slide.style.setProperty("--bt-scale", scale * unit);
    room = (spareHeight(slide) + (plot?.offsetHeight ?? 0)) / unit;
    const tooWide = slide.firstChild.scrollWidth > slide.firstChild.clientWidth + 8;
    if (room >= (plot ? PLOT_HEIGHT.wanted : 0) && !tooWide) break;
  }
  for (const answer of folded) answer.open = false;
  const height = Math.max(PLOT_HEIGHT.least, Math.min(room, PLOT_HEIGHT.most));
  slide.style.setProperty("--bt-height", Math.floor(height * unit));
  for (const view of slide.querySelectorAll(".bt-view")) view.dispatchEvent(new Event("bt-redraw"));
}

// Formulas and panels arrive late, and a panel's words may grow. Once drawn, a panel is fitted
// again only if it overflows, so that its axes hold still.
function keepFitted(slide) {
  let fitted = false;
  const refit = () => {
    if (!slide.clientHeight || (fitted && spareHeight(slide) >= 0)) return;
    fitted = Boolean(slide.querySelector(".bt-view[data-drawn]"));
    fit(slide);
  };
  new ResizeObserver(() => requestAnimationFrame(refit)).observe(slide.firstChild);
  new MutationObserver(refit).observe(slide, { subtree: true, attributeFilter: ["data-drawn"] });
}

function show(index) {
  current = Math.max(0, Math.min(slides.length - 1, index));
  deck.style.setProperty("--current", current);
  slides.forEach((slide, i) => (slide.inert = i !== current));
  document.getElementById("bt-count").value = `${current + 1} / ${slides.length}`;
  // A reload returns to this slide. The token leaves the address bar, which the whole room sees.
  history.replaceState(null, "", `${location.pathname}#${current + 1}`);
}

function go(index) {
  document.activeElement.blur();
  document.querySelector(":popover-open")?.hidePopover();
  show(index);
}

const toggle = (selector) => slides[current].querySelectorAll(selector).forEach((e) => e.click());
const KEYS = {
  PageDown: () => go(current + 1),
  PageUp: () => go(current - 1),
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

// A focused control keeps the keys that it uses. A clicker's two always turn the page.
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

deal();
slides.forEach(keepFitted);
addEventListener("keydown", press, { capture: true });
document.getElementById("bt-back").onclick = () => go(current - 1);
document.getElementById("bt-forward").onclick = () => go(current + 1);
addEventListener("hashchange", () => go(inAddress()));
// This also runs when Voilà first shows the page.
new ResizeObserver(() => {
  if (!deck.clientHeight) return;
  slides.forEach(fit);
  show(current);
}).observe(deck);
