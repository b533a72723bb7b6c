// Fits a figure to its box: it makes room for long names, stacks plots that would be too narrow,
// and separates labels. Lengths are in pixels at --bt-scale 1.

const NARROW = 560; // in a narrower box, plots stand one above the other
const THINNEST = 90; // and so they do if one would be thinner than this
const AXIS = 34; // for an axis's name, beside its ticks

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, font) {
  ruler.font = `${font.size}px ${font.family}`;
  const lines = text.split("<br>").map((line) => line.replace(/&\w+;/g, "&"));
  return Math.max(...lines.map((line) => ruler.measureText(line).width));
}

// The lines of a text that is broken at spaces to fit a width.
export function wrap(text, width, font) {
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && textWidth(longer, font) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function wrapTicks(axis, width, font) {
  axis.ticktext &&= axis.ticktext.map((name) => wrap(name, width, font).join("<br>"));
}

const widest = (texts, font) => Math.max(0, ...(texts ?? []).map((text) => textWidth(text, font)));
const mostLines = (texts) => Math.max(1, ...(texts ?? []).map((text) => text.split("<br>").length));

// Sets the plots in a row, and says whether each is wide enough.
function sideBySide(plots, { width, margin, font }, scale) {
  const names = plots.map(({ y }, i) => {
    const wrapped = { ...y };
    wrapTicks(wrapped, (i ? 0.14 : 0.36) * width, font);
    return wrapped.ticktext;
  });
  const room = names.map((ticks) => widest(ticks, font) + AXIS * scale);
  const left = Math.max(Math.min(margin.l, 0.4 * width), room[0]);
  const inner = width - left - margin.r;
  const gaps = room.map((need, i) => (i ? Math.max(0.1, 62 * scale / inner, (need + 12) / inner) : 0));
  const shares = plots.map(({ x }) => x.domain[1] - x.domain[0]);
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  const unit = (1 - sum(gaps)) / sum(shares);
  if (plots.length > 1 && Math.min(...shares) * unit * inner < THINNEST * scale) return false;
  let edge = 0;
  plots.forEach(({ x, y }, i) => {
    x.domain = [edge + gaps[i], Math.min(1, (edge += gaps[i] + shares[i] * unit))];
    y.ticktext = names[i];
  });
  margin.l = left;
  return true;
}

function stack(plots, layout, scale) {
  const { width, margin, font } = layout;
  for (const { y } of plots) wrapTicks(y, 0.36 * width, font);
  margin.l = Math.min(margin.l, 50 * scale); // plotly widens it for the names
  margin.r = 10;
  const gap = 95 * scale;
  const heights = plots.map(({ y }) => Math.max(185 * scale, rowsHeight(y, font)));
  const inner = heights.reduce((a, b) => a + gap + b);
  let top = 1;
  plots.forEach(({ x, y }, i) => {
    x.domain = [0, 1];
    y.domain = [Math.max(0, top - heights[i] / inner), top];
    top -= (heights[i] + gap) / inner;
  });
  return inner;
}

function rowsHeight(axis, font) {
  return (axis.ticktext?.length ?? 0) * (mostLines(axis.ticktext) * 1.3 * font.size + 1);
}

// plotly sets a legend that is too long for one line in columns of one width.
function legendLines(data, { width, margin, font, showlegend }) {
  if (!showlegend) return 0;
  const entries = data.filter((t) => t.showlegend).map((t) => textWidth(t.name, font) + 45);
  const room = width - margin.r - (width < NARROW ? 0 : margin.l);
  if (entries.reduce((a, b) => a + b) <= room) return 1;
  return Math.ceil(entries.length / Math.max(1, Math.floor(room / Math.max(...entries))));
}

// A page that gives the `height` gets it. Otherwise the figure grows to hold its names.
export function arrange({ data, layout }, { width, family, scale = 1, height }) {
  const isNarrow = width < NARROW;
  layout.width = width;
  layout.font.family = family;
  layout.font.size *= scale * (isNarrow ? 0.86 : 1);
  const { margin, font } = layout;
  for (const side of "lrtb") margin[side] *= scale;
  const ids = Object.keys(layout).flatMap((key) => key.match(/^xaxis(\d*)$/)?.slice(1) ?? []);
  const plots = ids.map((id) => ({ x: layout[`xaxis${id}`], y: layout[`yaxis${id}`] }));

  let inner;
  if (isNarrow || !sideBySide(plots, layout, scale)) inner = stack(plots, layout, scale);
  const lines = legendLines(data, layout);
  const hasTitles = layout.legend.y > 1.02;
  const overPlot = (hasTitles ? 26 : 6) * scale;
  const top = Math.max(margin.t, overPlot + lines * (1.3 * font.size + 3) + 12);
  if (inner === undefined) {
    const wanted = layout.height - (lines ? overPlot + 33 : margin.t) - margin.b;
    inner = Math.max(wanted, ...plots.map(({ y }) => rowsHeight(y, font)));
  }
  for (const { x } of plots) {
    const slot = ((x.domain[1] - x.domain[0]) * (width - margin.l - margin.r)) / x.ticktext?.length;
    const words = x.ticktext?.flatMap((name) => name.split(" "));
    if (words && widest(words, font) < slot) {
      wrapTicks(x, slot - 6, font);
      x.tickangle = 0;
    }
  }
  const below = (Math.max(...plots.map(({ x }) => mostLines(x.ticktext))) - 1) * 1.3 * font.size;
  margin.t = top;
  layout.height = Math.round(height || inner + top + margin.b + below);
  layout.legend.y = 1 + overPlot / Math.max(60, layout.height - top - margin.b - below);
  // Both at once: with xref alone, plotly keeps the legend's whole width as a left margin.
  if (isNarrow) Object.assign(layout.legend, { xref: "container", yref: "container", y: 1, yanchor: "top" });
}

// Brings each drawn label inside the box, and moves it so that it covers no earlier label.
export function separateLabels(box) {
  const labels = [...box.querySelectorAll(".annotation:not(:has(.annotation-arrow-g))")];
  for (const label of labels) label.removeAttribute("transform");
  const frame = box.getBoundingClientRect();
  const rects = labels.map((label) => label.querySelector("text").getBoundingClientRect());
  const placed = [];
  rects.forEach(({ x, y, width, height }, i) => {
    const spot = new DOMRect(Math.max(frame.left, Math.min(x, frame.right - width)), y, width, height);
    const downwards = y < frame.top + frame.height / 2;
    const meets = (other) =>
      spot.left < other.right + 2 && other.left < spot.right + 2 &&
      spot.top < other.bottom - 2 && other.top < spot.bottom - 2;
    for (let other; (other = placed.find(meets)); ) spot.y = downwards ? other.bottom : other.top - height;
    placed.push(spot);
    labels[i].setAttribute("transform", `translate(${spot.x - x}, ${spot.y - y})`);
  });
}
