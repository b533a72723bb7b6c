// Draws each of a panel's pictures over the one before. Where that was a quick update, it compares
// the SVG with that of a full redraw, element by element.
async (pictures) => {
  const [box, other] = ["", ""].map(() => document.body.appendChild(document.createElement("div")));
  const figureOf = (picture) => {
    const figure = JSON.parse(picture.figure);
    view.arrange(figure, { width: 860, family: "sans-serif" });
    return figure;
  };
  const elementsOf = (plot) => {
    const ids = new RegExp([plot._fullLayout, ...plot._fullData].map((each) => each._uid ?? each.uid).join("|"), "g");
    const drawn = plot.querySelectorAll(":is(.cartesianlayer, .layer-above, .infolayer) :is(path, rect, text, image)");
    return [...drawn].map((element) => {
      const parts = [element.tagName, element.textContent];
      for (let each = element; each.tagName !== "svg"; each = each.parentNode) {
        const style = [...each.style].map((name) => `${name}: ${each.style.getPropertyValue(name)}`);
        const attributes = [...each.attributes].filter(({ name }) => name !== "style");
        parts.push(...[...style, ...attributes.map(({ name, value }) => `${name}=${value}`)].sort());
      }
      return parts.join(" ").replace(ids, "");
    });
  };
  let isFull;
  const watched = { ...Plotly, react: (...given) => ((isFull = true), Plotly.react(...given)) };
  const result = { quick: 0, faults: [] };
  for (const [step, picture] of JSON.parse(pictures).entries()) {
    if (!JSON.parse(picture.figure || "{}").layout?.xaxis) continue;
    isFull = false;
    await view.redraw(watched, box, figureOf(picture));
    const { data, layout } = figureOf(picture);
    await Plotly.react(other, data, layout, { displayModeBar: false, typesetMath: false });
    if (isFull) continue;
    result.quick++;
    const [got, wanted] = [box, other].map(elementsOf);
    const i = [...got, ""].findIndex((element, i) => element !== (wanted[i] ?? ""));
    if (i >= 0) result.faults.push(`Step ${step} drew\n${got[i]?.slice(0, 300)}\nand not\n${wanted[i]?.slice(0, 300)}`);
  }
  for (const each of [box, other]) Plotly.purge(each), each.remove();
  return result;
}
