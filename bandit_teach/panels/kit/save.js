// A picture as a file: its question, plots, table and sentence in one SVG, on white.

import { arrange, separateLabels, textWidth, wrap } from "./arrange.js";

const WIDTH = 900;
const PAD = 16;
const FONT = { size: 15, family: "Helvetica, Arial, sans-serif" };

export async function asSvg(picture, Plotly) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const add = (tag, attributes, text) => {
    const child = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
    child.textContent = text;
  };
  let y = 6;
  const write = (text, font = FONT, look = {}) => {
    for (const line of wrap(text, 0.96 * (WIDTH - 2 * PAD), font)) {
      add("text", { x: PAD, y: (y += 1.4 * font.size), "font-size": font.size, ...look }, line);
    }
  };
  add("rect", { width: "100%", height: "100%", fill: "white" });
  write(picture.question, { ...FONT, size: 17 }, { "font-weight": "bold" });

  const figure = JSON.parse(picture.figure);
  if (figure.layout.xaxis) {
    arrange(figure, { width: WIDTH, family: FONT.family });
    const box = document.body.appendChild(document.createElement("div"));
    box.style = "position: fixed; left: -9999px; top: 0";
    await Plotly.newPlot(box, figure.data, figure.layout, { staticPlot: true, typesetMath: false });
    separateLabels(box);
    const drawn = new DOMParser().parseFromString(Plotly.Snapshot.toSVG(box), "image/svg+xml");
    svg.appendChild(drawn.documentElement).setAttribute("y", (y += 6));
    Plotly.purge(box);
    box.remove();
    y += figure.layout.height;
  }

  const bold = { ...FONT, size: 1.08 * FONT.size };
  const needs = (picture.rows[0] ?? []).map((_, j) =>
    Math.max(...picture.rows.map((row) => textWidth(row[j] ?? "", bold) + 20)));
  const shrink = Math.min(1, (WIDTH - 2 * PAD) / needs.reduce((a, b) => a + b, 0));
  picture.rows.forEach((row, i) => {
    const look = { y: (y += 24), "font-size": shrink * FONT.size, "font-weight": i ? 400 : 700 };
    let x = PAD;
    row.forEach((cell, j) => {
      add("text", { x, ...look }, cell);
      x += shrink * needs[j];
    });
    add("path", { d: `M${PAD},${y + 7}H${x}`, stroke: "#ddd" });
  });
  y += 8;
  write(picture.sentence);

  const height = Math.ceil(y + PAD);
  const whole = { width: WIDTH, height, viewBox: `0 0 ${WIDTH} ${height}`, "font-family": FONT.family };
  for (const [name, value] of Object.entries(whole)) svg.setAttribute(name, value);
  return new XMLSerializer().serializeToString(svg);
}

// A plotly figure as it is, at the size that its layout gives.
export function plainSvg({ data, layout }, Plotly) {
  const { width, height } = layout;
  return Plotly.toImage({ data, layout }, { format: "svg", imageDataOnly: true, width, height });
}

// A page of the SVG's own size, to be printed.
export function asPage(svg) {
  const [, width, height] = svg.match(/viewBox="0 0 (\d+) (\d+)"/);
  const style = `@page { size: ${width}px ${height}px; margin: 0 } body { margin: 0 } svg { display: block }`;
  return `<!doctype html><meta charset="utf-8"><style>${style}</style><body>${svg}`;
}

export function download(svg, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.download = `${name}.svg`;
  link.click();
}

// Opens the browser's print dialog, which offers to save a PDF.
export function printAlone(svg) {
  const frame = document.createElement("iframe");
  frame.style = "position: fixed; width: 0; height: 0; border: 0";
  frame.srcdoc = asPage(svg);
  frame.onload = () => {
    frame.contentWindow.onafterprint = () => frame.remove();
    frame.contentWindow.print();
  };
  document.body.append(frame);
}
