// Draws a figure over the last one. Half of a full redraw goes into the margins, the axes and the
// legend. When none of those can have changed, only the traces, annotations and shapes are drawn.

import { reportLoss } from "./controls.js";

const CONFIG = { displayModeBar: false, typesetMath: false };
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
const PATIENCE = 5000; // milliseconds
const backgrounds = new WeakMap();
const onlyInFull = new WeakSet(); // the boxes where a quick update has failed

// All that decides the margins, the axes and the legend, as text. Nothing, if that is hard to tell.
function backgroundOf({ data, layout: { annotations, shapes, ...layout } }) {
  const isAutomatic = (id) => !layout[id.replace(/^[xy]/, "$&axis")]?.range;
  const isSimple = (trace) => ["scatter", "bar", "heatmap"].includes(trace.type) && !isAutomatic(trace.yaxis);
  if (!layout.yaxis.range || !data.every(isSimple)) return;
  const traces = data.map(({ y, z, error_y, ...across }) => {
    const { x, text, base, ...look } = across;
    // An x axis with no range takes one from its traces and marks.
    if (isAutomatic(look.xaxis)) return [across, y?.length, z?.length, z?.[0]?.length];
    const isEmpty = [x, y, z].some((values) => values?.length === 0); // then it leaves the legend
    return [look.showlegend ? look : [look.type, look.xaxis, look.yaxis], isEmpty];
  });
  const marks = [...annotations, ...shapes].filter((mark) => !/ |paper/.test(mark.xref) && isAutomatic(mark.xref ?? "x"));
  return JSON.stringify([layout, traces, marks]);
}

// Plotly.react can leave work for the next full redraw. It does so if a margin needs to change by
// only a pixel. And if the data did not change, it does not store the automatic ranges again.
function isComplete({ layout, _fullLayout: { _size, xaxis, yaxis } }) {
  const fits = (axis, room) => Math.abs(axis._length - room * (axis.domain[1] - axis.domain[0])) < 0.01;
  const hasRanges = Object.keys(layout).every((key) => !key.startsWith("xaxis") || layout[key].range);
  return hasRanges && fits(xaxis, _size.w) && fits(yaxis, _size.h);
}

// plotly has no single call for this. An empty frame of animation makes it read the new data, and
// setting an axis to the range that it already has makes it draw all that lies on the axes.
async function quickUpdate(Plotly, box, { data, layout: { annotations, shapes, yaxis } }) {
  box.data = data;
  Object.assign(box.layout, { annotations, shapes });
  await new Promise((resolve, reject) => {
    box.once("plotly_transitioning", resolve); // the promise of `animate` would wait a frame more
    Plotly.animate(box, { data: [] }, AT_ONCE).then(() => reject(new Error("No plotly_transitioning")), reject);
    const late = () => reject(new Error("Plotly.animate did not answer"));
    requestAnimationFrame(() => setTimeout(late, PATIENCE)); // in a hidden tab, plotly waits too
  });
  await Plotly.relayout(box, { "yaxis.range": yaxis.range });
}

// Call it again only when the last call has ended.
export async function redraw(Plotly, box, figure) {
  // The quick update relies on plotly's internals. If they change, every redraw is a full one.
  function giveUp(error) {
    onlyInFull.add(box);
    reportLoss(box.closest(".bt-panel") ?? box.parentNode, "plotly", "pictures are drawn more slowly", error);
  }
  const [last, background] = [backgrounds.get(box), backgroundOf(figure)];
  backgrounds.delete(box); // after an error, the next redraw is a full one
  const isQuick = background && background === last && box.data;
  if (isQuick) await quickUpdate(Plotly, box, figure).catch((error) => (giveUp(error), Plotly.purge(box)));
  if (!isQuick || onlyInFull.has(box)) await Plotly.react(box, figure.data, figure.layout, CONFIG);
  try {
    if (!onlyInFull.has(box) && isComplete(box)) backgrounds.set(box, background);
  } catch (error) {
    giveUp(error);
  }
}
