// A code cell in the page: its editor, its buttons and its outputs.

import { element, Outputs } from "./outputs.js";
import { entries, forget, keepCell, keepRun, keepStop } from "./work.js";

export class Cell {
  waiting = true; // it has not run since Python started
  asked = false; // the reader has pressed Run
  near = false;
  link; // the panel that the page's address names, and its values, until the panel takes them
  #showSource = () => {};
  #linkNote;
  #help = []; // the boxes of the hints and the solution

  /** `published` is the site's cell, or undefined for one of the reader's own. */
  constructor(lesson, id, box, published) {
    Object.assign(this, { lesson, id, box, published });
    this.source = this.entry.source ?? published.source;
    this.outputs = new Outputs(box.querySelector(".outputs"));
    // If the reader has run an edit, the published outputs would be mistaken for its result.
    if (published && this.#lastFinished === published.source && !this.showsProgress)
      for (const output of published.outputs ?? []) this.outputs.add(output);

    const buttons = element(box.querySelector(".code"), "div", { className: "buttons" });
    const button = (textContent, onclick) => element(buttons, "button", { textContent, onclick });
    button(published?.exercise ? "Check" : "Run", () => this.ask()).className = "primary";
    if (published?.exercise) {
      for (const [label, call] of [["Hint", "hint"], ["Solution", "solution"]]) {
        // Right under the buttons: the verdict below them can be longer than the screen.
        const help = element(buttons.parentElement, "details", { className: "help", hidden: true });
        element(help, "summary", { textContent: label });
        const reply = new Outputs(element(help, "div", { className: "outputs", ariaLive: "polite" }));
        button(label, () => {
          Object.assign(help, { hidden: false, open: true });
          help.scrollIntoView({ block: "nearest" });
          lesson.help(`${call}("${published.exercise}")`, reply);
        });
        this.#help.push(help);
      }
      this.outputs.element.ariaLive = "polite";
    }
    this.resetButton = button("", () => this.#reset());
    this.note = element(buttons, "span", { className: "note", role: "status" });
    element(buttons, "span", { className: "keys", textContent: "Shift-Enter runs. Esc, then Tab, leaves." });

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

  /** Its stored output is the record of whoever built the site, and not the visitor's. */
  get showsProgress() {
    return this.source.includes("exercises.progress(");
  }

  get imports() {
    return /^(import|from) /m.test(this.source);
  }

  /** The latest code that is known to run to its end. */
  get #lastFinished() {
    return this.entry.ran ?? this.published?.source ?? "";
  }

  /** Whether it needs only the imports, and no cell needs it. Then it can run out of order. */
  get standsAlone() {
    return this.published?.alone && !this.isEdited;
  }

  /** Opens the lesson's own panel at a link's values. The reader's edit stays as it is. */
  openAt(link) {
    Object.assign(this, { link, waiting: true });
    this.#linkNote ??= Object.assign(document.createElement("p"), { className: "linked", role: "status" });
    this.#linkNote.textContent = "This panel will take the link's values when Python is ready.";
    this.box.prepend(this.#linkNote);
    this.lesson.advance();
  }

  takeLink() {
    const query = this.link?.query;
    this.link = undefined;
    this.#linkNote?.remove();
    return query;
  }

  ask() {
    this.takeLink(); // the reader's own code comes first
    this.asked = this.waiting = true;
    this.stopped = false;
    for (const help of this.#help) help.open = false; // so that the verdict is in sight
    this.refresh();
    this.lesson.advance();
  }

  run(python) {
    // Only the reader may start new code, because a half-written loop may never end.
    const code = this.asked ? this.source : this.link ? this.published.source : this.#lastFinished;
    const keepsStored = !this.asked && !this.isEdited && !this.hasRun;
    Object.assign(this, { waiting: false, running: true, code });
    if (this.link || code !== this.published?.source) this.outputs.preview = null; // it may show another panel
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
        interrupted: false,
        ran: code,
        asked: this.asked && this.waiting,
      });
      keepRun(this.lesson.name, this.id, code, this.outputs.list);
      this.refresh();
    };
    python.send({ code }, { output, done });
    this.refresh();
  }

  /** Python has ended. If `blame` is set, the reader stopped it or it failed. */
  restart(blame) {
    if (this.running && blame) {
      // New code is left out at once. Other code may only have been running by chance, as the page
      // loaded, so it gets a second try. The imports always do, because every cell needs them.
      const isNew = this.code !== this.#lastFinished && !this.link;
      this.stopped = isNew || (!this.imports && (this.asked || this.interrupted));
      this.interrupted = true;
      if (isNew) keepStop(this.lesson.name, this.id, this.code);
      if (this.stopped) this.#unfold();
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
      this.stopped && "Stopped. Python has restarted without this cell.",
      ran !== this.source && "Edited, and not yet run.",
      !published && entry.based && "You edited this cell in an earlier version of the lesson.",
      !published && "Your own cell.",
      published?.exercise && entry.passed === this.source && "✓ Done",
      published?.exercise && entry.done && "You passed this exercise earlier.",
    ];
    const outdated = this.isEdited && published && entry.based !== published.metadata.published;
    const news = outdated ? " The lesson has a new version of this cell, which Reset shows." : "";
    const note = (notes.find(Boolean) ?? "") + news;
    if (this.note.textContent !== note) this.note.textContent = note; // or it is read aloud again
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
      if (confirm("Remove this cell? This cannot be undone.")) forget(this.lesson.name, this.id);
      return this.lesson.layOut();
    }
    const { source, discarded } = this;
    this.#showSource(discarded ?? this.published.source);
    this.discarded = discarded ? null : source;
    if (discarded) this.refresh();
    else this.ask();
  }
}
