// The first slider of the course works while Python is still loading. The site has stored the
// panel's picture for each of its positions: see preview.py.

import view from "./view.js"; // the panels' own

export class Preview {
  #listeners = {};

  /** Makes the first slider of a still panel work. Its other controls wait for Python. */
  constructor(controls, { label, start, positions }) {
    const row = controls.querySelector("input[type=range]").parentElement;
    controls.inert = false;
    for (let part = row; part !== controls; part = part.parentElement)
      for (const other of part.parentElement.children) other.inert = other !== part;
    row.classList.add("preview");
    row.innerHTML = '<label for="preview"></label><input id="preview" type="range"><b></b>';
    const [name, slider, readout] = row.children;
    name.textContent = label;
    Object.assign(slider, { max: positions.length - 1, value: start });
    slider.oninput = () => {
      this.index = slider.valueAsNumber;
      this.picture = positions[this.index].picture;
      readout.textContent = slider.ariaValueText = positions[this.index].text;
      this.#listeners["change:picture"]?.();
    };
    slider.oninput();
    slider.onfocus = () => (this.focused = true);
    slider.onblur = () => setTimeout(() => slider.isConnected && (this.focused = false));
  }

  /** Draws the picture. Returns a function that clears it away. */
  show(el) {
    const get = (name) => (name === "picture" ? this.picture : undefined);
    const on = (event, listener) => (this.#listeners[event] = listener);
    return view.render({ model: { get, on, send() {} }, el });
  }

  /** Gives the live panel the position that the reader has chosen, and the keyboard's focus. */
  handOver(panel, box) {
    const parts = (model) => [model, ...(model.get("children") ?? []).flatMap(parts)];
    const slider = parts(panel).find((model) => model.name.includes("Slider"));
    slider.set("index", this.index);
    slider.save_changes();
    if (this.focused) setTimeout(() => box.querySelector("[role=slider]")?.focus({ preventScroll: true }), 100);
  }
}
