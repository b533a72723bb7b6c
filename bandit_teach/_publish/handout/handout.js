// Tells Python when the page is drawn, and then arranges it for printing.

const PAGE_HEIGHT = 1240; // US Letter, which is shorter than A4, at the scale of the print
const all = (selector) => [...document.querySelectorAll(selector)];
const each = (selector, part) => all(selector).every((box) => box.querySelector(part));

window.readyToPrint = () =>
  each("#bt-last", "mjx-container") &&
  each(".bt-awaited", ".jupyter-widgets :is(.jupyter-widgets, .lm-Widget), .jupyter-widgets-error-widget") &&
  each(".bt-panel", ".bt-view[data-drawn], .bt-failed");

// A game with no moves has an empty picture, so one line stands in its place.
function replaceEmptyGames() {
  for (const game of all(".bt-panel:has(.bt-unplayed):not(:has(.bt-failed))")) {
    const line = document.createElement("p");
    line.className = "bt-game";
    line.textContent = `The notebook has a game here: ${game.querySelector(".bt-title").textContent}`;
    game.replaceWith(line);
  }
}

// Put the cells in a box that no page break may cut, if they fit on one page.
function keepTogether(cells) {
  const height = cells.at(-1).getBoundingClientRect().bottom - cells[0].getBoundingClientRect().top;
  if (height > PAGE_HEIGHT) return false;
  const box = document.createElement("div");
  box.className = "bt-together";
  cells[0].before(box);
  box.append(...cells);
  return true;
}

// A section's first panel stays on the page of its heading. Where the text between them is too long
// for that, and for the later panels, a panel stays with its caption.
function keepPanelsWithHeadings() {
  let since = []; // the cells since the last heading or panel
  for (const cell of all("#rendered_cells [cell-index]")) {
    since = cell.querySelector("h1, h2") ? [cell] : [...since, cell];
    if (!cell.querySelector(".bt-panel")) continue;
    const caption = since.at(-2)?.querySelector(".bt-caption") ? since.slice(-2) : [cell];
    if (!(since[0].querySelector("h1, h2") && keepTogether(since))) keepTogether(caption);
    since = [];
  }
}

// Returns the messages of the cells that failed.
window.prepareToPrint = async () => {
  for (const answer of all("details")) answer.open = true;
  for (const link of all("a[href]")) if (link.origin === location.origin) link.removeAttribute("href");
  document.title = document.querySelector("h1")?.innerText ?? document.title;
  replaceEmptyGames();
  document.body.offsetHeight; // laying the page out starts to load its fonts
  await document.fonts.ready;
  keepPanelsWithHeadings();
  return all(".bt-error, .bt-failed .bt-sentence").map((message) => message.textContent);
};
