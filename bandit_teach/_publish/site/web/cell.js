// A code cell in the page: its editor, its buttons and its outputs.

import { element, Outputs } from "./outputs.js";
import { entries, forget, keepCell, keepRun } from "./work.js";

export class Cell {
  waiting = true; // it has not yet run in this life of Python
  asked = false; // the reader has pressed Run
  near = false;
  #showSource = () => {};

  /** `published` is the site's cell, or undefined for one of the reader's own. */
  constructor(lesson, id, box, published) {
    Object.assign(this, { lesson, id, box, published });
    this.source = this.entry.source ?? published.source;
    this.outputs = new Outputs(box.querySelector(".outputs"));
    // The stored outputs would pass for those of an edit that the reader has run.
    if (published && (this.entry.ran ?? published.source) === published.source)
      for (const output of published.outputs ?? []) this.outputs.add(output);

    const buttons = element(box.querySelector(".code"), "div", { className: "buttons" });
    const button = (textContent, onclick) => element(buttons, "button", { textContent, onclick });
    button(published?.exercise ? "Check" : "Run", () => this.ask()).className = "primary";
    if (published?.exercise) {
      const help = new Outputs(element(box, "div", { className: "outputs", ariaLive: "polite" }));
      const ask = (what) => () => lesson.help(`${what}("${published.exercise}")`, help);
      button("Hint", ask("hint"));
      button("Solution", ask("solution"));
      this.outputs.element.ariaLive = "polite";
    }
    this.resetButton = button("", () => this.#reset());
    this.note = element(buttons, "span", { className: "note" });

    import("./editor.js").then(({ edit }) => {
      const actions = { changed: (source) => this.#edited(source), run: () => this.ask() };
      this.#showSource = edit(box.querySelector("pre.source"), this.source, actions);
    });
    const seen = (changes) => {
      this.near = changes.at(-1).isIntersecting;
      lesson.advance();
    };
    new IntersectionObserver(seen, { rootMargin: "25%" }).observe(box);
    if (this.isEdited) this.#unfold();
    this.refresh();
  }

  get entry() {
    return entries(this.lesson.name).get(this.id) ?? {};
  }

  get isEdited() {
    return this.source !== this.published?.source;
  }

  /** Whether it needs only the imports, and nothing needs it: then it can run out of turn. */
  get standsAlone() {
    return this.published?.alone && !this.isEdited;
  }

  ask() {
    this.asked = this.waiting = true;
    this.stopped = false;
    this.refresh();
    this.lesson.advance();
  }

  run(python) {
    // Unasked, only code that has finished before is run: a half-written loop may never end.
    const code = this.asked ? this.source : (this.entry.ran ?? this.published?.source ?? "");
    const keepsStored = !this.asked && !this.isEdited && !this.hasRun;
    Object.assign(this, { waiting: false, running: true });
    let cleared = false;
    const clear = () => {
      if (!cleared) this.outputs.clear();
      cleared = true;
    };
    const output = (output) => {
      // Where the browser lacks a package, the lesson's own result stays, above the error.
      if (keepsStored && output.output_type === "error") cleared = true;
      clear();
      this.outputs.add(output, python);
    };
    const done = () => {
      clear();
      this.outputs.settle();
      Object.assign(this, {
        running: false,
        hasRun: true,
        ran: code,
        asked: this.asked && this.waiting,
      });
      keepRun(this.lesson.name, this.id, code, this.outputs.list);
      this.refresh();
    };
    python.send({ code }, { output, done });
    this.refresh();
  }

  /** Python has ended. The cell that it was running is not started again unasked. */
  restart(blame) {
    if (this.running && blame) {
      this.stopped = true;
      this.#unfold();
    }
    Object.assign(this, { waiting: !this.stopped, asked: false, running: false });
    for (const widget of this.box.querySelectorAll(".outputs > * > .jupyter-widgets"))
      widget.inert = true;
    this.refresh();
  }

  /** Follows an edit that was made in another tab. */
  follow() {
    const source = this.entry.source ?? this.published?.source;
    if (source !== this.source) this.#showSource((this.source = source));
    this.refresh();
  }

  refresh() {
    const { entry, published } = this;
    const ran = this.ran ?? entry.ran ?? published?.source;
    const notes = [
      this.asked && (this.running ? "Running…" : "Waiting for Python…"),
      this.stopped && "Stopped. Python has started afresh, without this cell.",
      ran !== this.source && "Edited, and not yet run.",
      !published && "Your own cell.",
      published?.exercise && entry.done && "✓ Done",
    ];
    const outdated = this.isEdited && published && entry.based !== published.metadata.published;
    const news = outdated ? " The lesson has a new version of this cell, which Reset shows." : "";
    this.note.textContent = (notes.find(Boolean) ?? "") + news;
    this.resetButton.textContent = this.discarded ? "Undo reset" : published ? "Reset" : "Remove";
    this.resetButton.hidden = !this.isEdited && !this.discarded;
  }

  #unfold() {
    this.box.querySelector("details")?.setAttribute("open", "");
  }

  #edited(source) {
    if (source === this.source) return;
    Object.assign(this, { source, discarded: null });
    const { name, cells, published } = this.lesson;
    keepCell(name, cells(), { id: this.id, cell_type: "code", source }, published);
    this.refresh();
  }

  #reset() {
    if (!this.published) {
      if (confirm("Remove this cell for good?")) forget(this.lesson.name, this.id);
      return this.lesson.layOut();
    }
    const { source, discarded } = this;
    this.#showSource(discarded ?? this.published.source);
    this.discarded = discarded ? null : source;
    if (discarded) this.refresh();
    else this.ask();
  }
}
