// A JupyterLab extension for notebooks that use bandit_teach. A widget ends with its kernel, and a
// saved one reopens as an error. So a panel is saved as its still picture, and one click runs the
// notebook without moving the page. This file is loaded as it is: there is nothing to build.
// docs/releasing.md lists the internals that it uses. Each use is inside `guarded`.

(() => {
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  const STYLE = `
    .jp-Toolbar > .bt-revive.jp-Toolbar-item { height: 24px; margin: 3px 8px 0 2px; align-items: center; padding: 0 10px; border: 0; border-radius: 4px; white-space: nowrap; cursor: pointer; color: #fff; background: #0b5cad; font: 600 13px var(--jp-ui-font-family); }
    .jp-Toolbar > .bt-revive.bt-alive.jp-Toolbar-item { color: var(--jp-ui-font-color2); background: none; font-weight: 400; }
    .bt-lesson { --bt-dead: "Python has stopped or restarted. Press ▶ Bring to life in the toolbar, or click here."; }
    .jp-RenderedHTMLCommon .bt-run-prompt { margin: 0 0 6px; padding: 6px 10px; border-left: 4px solid var(--jp-brand-color1); background: var(--jp-layout-color2); font-weight: 600; cursor: pointer; }`;

  // What the reader is told if a convenience no longer works.
  const LOST = {
    lastLook: "a panel may fail to appear on a busy computer. If so, run its cell again",
    descriptions: "a screen reader cannot describe the stored pictures",
    lessons: "there is no ▶ Bring to life button. Use Run ▸ Run All Cells",
    place: "the page may move while a lesson runs",
    anyOrder: "a cell does not run the imports above it. Run the cells in order",
    stills: "a saved lesson may show errors in place of its pictures, until you run it again",
    waking: "after a reload, you must run a lesson again to use its panels",
    validate: "a lesson shows the Validate button, which is only for homework",
  };
  let started;
  const application = new Promise((resolve) => (started = resolve));
  const told = new Set();

  // Returns what `action` returns. If it fails, the reader is told once, and all else goes on.
  function guarded(lost, action) {
    function tell(error) {
      if (told.has(lost)) return;
      told.add(lost);
      const message = `In this version of Jupyter, ${lost}.`;
      console.warn(`bandit-teach: ${message}`, error);
      const notice = { message, type: "warning", options: { autoClose: false } };
      application.then(({ commands }) => commands.execute("apputils:notify", notice)).catch(console.warn);
    }
    try {
      const result = action();
      return result instanceof Promise ? result.catch(tell) : result;
    } catch (error) {
      tell(error);
    }
  }

  function expect(holds, what) {
    if (!holds) throw new Error(`Expected ${what}.`);
  }

  const codeCells = (panel) => panel.content.widgets.filter((cell) => cell.model.type === "code");
  const textOf = (output) => [output.data?.["text/plain"]].flat().join("");
  const sourceOf = (cell) => cell.model.sharedModel.getSource();
  const escaped = (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML;
  const prompt = (reason) =>
    `<p class="bt-run-prompt">${escaped(reason)} Press ▶ Bring to life in the toolbar, or click here.</p>`;

  // The same output with no widget in it. `stills` holds the stored pictures, by their text.
  function asleep(output, stills) {
    const { [WIDGET]: widget = output.metadata?.bandit_teach?.widget, ...data } = output.data ?? {};
    if (!widget) return output;
    const still = stills.get(textOf(output));
    const metadata = { ...output.metadata, ...still?.metadata };
    metadata.bandit_teach = { ...metadata.bandit_teach, widget };
    const words = `${prompt("This picture is not saved.")}<pre>${escaped(textOf(output))}</pre>`;
    return { ...output, data: { ...(still?.data ?? { "text/html": words }), ...data }, metadata };
  }

  function awake(output, comms) {
    const widget = output.metadata?.bandit_teach?.widget;
    return widget?.model_id in comms ? { ...output, data: { ...output.data, [WIDGET]: widget } } : output;
  }

  // Changes outputs without counting that as an edit. Says whether any changed.
  function changeOutputs(panel, change) {
    const { dirty } = panel.model;
    let changed = false;
    for (const { model } of codeCells(panel)) {
      model.outputs.toJSON().forEach((output, i) => {
        const next = change(output);
        if (next !== output) model.outputs.set(i, next);
        changed ||= next !== output;
      });
    }
    panel.model.dirty = dirty;
    return changed;
  }

  // Only the saved file is changed. Changing an output on the page would redraw its widget.
  function saveAsStills({ context, model }, stills) {
    const toJSON = model.toJSON.bind(model);
    let saving = false;
    context.saveState.connect((_, state) => {
      guarded(LOST.stills, () => expect(!saving || state !== "completed", "saving to call toJSON"));
      saving = state === "started";
    });
    function withStills(notebook) {
      if (notebook.metadata.widgets) return notebook;
      const sleeping = (cell) => ({ ...cell, outputs: cell.outputs.map((each) => asleep(each, stills)) });
      return { ...notebook, cells: notebook.cells.map((cell) => (cell.outputs ? sleeping(cell) : cell)) };
    }
    model.toJSON = (...given) => {
      const notebook = toJSON(...given);
      if (!saving) return notebook;
      saving = false;
      return guarded(LOST.stills, () => withStills(notebook)) ?? notebook;
    };
  }

  // Keeps a cell at its place on the screen while those above it change height.
  function pin(notebook, cell) {
    const scroller = notebook.outerNode;
    const place = () => cell.node.getBoundingClientRect().top + scroller.scrollTop;
    let [last, pinned] = [place(), true];
    scroller.style.overflowAnchor = "none";
    (function follow() {
      if (!pinned || cell.isDisposed) return (scroller.style.overflowAnchor = "");
      if (cell.node.offsetParent) {
        scroller.scrollTop += place() - last;
        last = place();
      }
      requestAnimationFrame(follow);
    })();
    return () => (pinned = false);
  }

  // Unlike Run All, this goes on past a cell that fails, such as a half-written exercise.
  async function runInPlace(panel, run, clicked) {
    const { content: notebook, sessionContext: session } = panel;
    const top = notebook.node.getBoundingClientRect().top;
    const inView = notebook.widgets.find((cell) => cell.node.getBoundingClientRect().bottom > top + 40);
    const unpin = guarded(LOST.place, () => pin(notebook, clicked ?? inView ?? notebook.widgets[0]));
    try {
      await session.ready;
      if (session.hasNoKernel) await session.changeKernel({ name: panel.model.defaultKernelName });
      // JupyterLite never answers the cell that was running when Python restarted.
      const restarted = new Promise((resolve) => onRestart(panel, () => resolve(null)));
      for (const cell of codeCells(panel)) {
        // The website cancels this for a cell that the reader had to stop.
        if (!dispatchEvent(new CustomEvent("bt-will-run", { cancelable: true, detail: { panel, cell } }))) continue;
        const { style } = cell.outputArea.node;
        if (cell.outputArea.node.querySelector("img, .bt-panel")) {
          style.minHeight = `${cell.outputArea.node.offsetHeight}px`;
        }
        const reply = await Promise.race([run(cell).catch(() => null), restarted]);
        setTimeout(() => (style.minHeight = ""), 1500);
        if (reply === null || reply?.content.ename === "KeyboardInterrupt") break;
      }
    } finally {
      const timer = setInterval(() => {
        if (notebook.node.querySelector(".bt-view:not([data-drawn], .bt-failed)")) return;
        clearInterval(timer);
        unpin?.();
      }, 2500);
    }
  }

  function onRestart({ sessionContext }, callback) {
    sessionContext.statusChanged.connect((_, status) => status.endsWith("restarting") && callback());
  }

  function onNewKernel(panel, callback) {
    panel.sessionContext.kernelChanged.connect(callback);
    onRestart(panel, callback);
  }

  // A reader may start in the middle of a lesson. Cells that only import are then run first. If a
  // name comes from any other cell above, the reader is told.
  function allowAnyOrder(panel, run, ran, NotebookActions) {
    function skippedAbove(cell) {
      const cells = codeCells(panel);
      return cells.slice(0, Math.max(0, cells.indexOf(cell))).filter((each) => !ran.has(each));
    }
    function importFirst(_, { notebook, cell }) {
      if (notebook !== panel.content) return;
      const onlyImports = (each) => sourceOf(each).split("\n").every((line) => /^(import |from |$)/.test(line));
      skippedAbove(cell).filter((each) => sourceOf(each) && onlyImports(each)).forEach(run);
      ran.add(cell);
    }
    function explain(_, { cell, success, error }) {
      if (!success) ran.delete(cell);
      const name = error?.errorName === "NameError" && error.errorValue.match(/'(\w+)'/)?.[1];
      if (!name || !skippedAbove(cell).some((each) => sourceOf(each).split(/\W/).includes(name))) return;
      const reason = `This cell needs “${name}”, from a cell above that has not run yet.`;
      const advice = { output_type: "display_data", data: { "text/html": prompt(reason), "text/plain": reason }, metadata: {} };
      cell.model.outputs.fromJSON([advice, ...cell.model.outputs.toJSON()]);
    }
    onNewKernel(panel, () => ran.clear());
    NotebookActions.executionScheduled.connect(importFirst, panel); // until the panel is closed
    NotebookActions.executed.connect(explain, panel);
  }

  function addButton(panel, run, Widget) {
    const button = Object.assign(document.createElement("button"), {
      className: "bt-revive",
      textContent: "▶ Bring to life",
      title: "Run every cell, and stay at this place",
    });
    async function revive(clicked) {
      if (button.disabled) return;
      Object.assign(button, { disabled: true, textContent: "Running…" });
      try {
        await runInPlace(panel, run, clicked);
        button.classList.add("bt-alive");
      } finally {
        Object.assign(button, { disabled: false, textContent: "▶ Bring to life" });
      }
    }
    button.onclick = () => revive();
    panel.toolbar.insertItem(0, "bandit-teach", new Widget({ node: button }));
    onNewKernel(panel, () => button.classList.remove("bt-alive"));

    // A click on a still picture, a dead panel or a prompt does the same.
    const lifeless = ({ target }) => {
      if (!target.closest(".jp-OutputArea img, .bt-panel.jupyter-widgets-disconnected, .bt-run-prompt")) return;
      const cell = codeCells(panel).find((each) => each.node.contains(target));
      const isPanel = (output) => output.metadata?.bandit_teach || output.data?.[WIDGET];
      return target.matches(".bt-run-prompt") || cell?.model.outputs.toJSON().some(isPanel) ? cell : undefined;
    };
    panel.content.node.addEventListener("click", (event) => lifeless(event) && revive(lifeless(event)));
    panel.content.node.addEventListener("mouseover", (event) => {
      if (lifeless(event)) event.target.style.cursor = "pointer";
    });
    return button;
  }

  // nbgrader's Validate runs a homework's tests. A lesson has none, so it would always succeed.
  function hideValidate(panel, toolbarItems) {
    if (codeCells(panel).some((cell) => cell.model.getMetadata("nbgrader"))) return;
    const validate = toolbarItems.find((item) => item.props?.className === "validate-button");
    expect(validate || !panel.node.querySelector(".validate-button"), "the button to have React's props");
    validate?.hide();
  }

  function showStills(panel) {
    const outputs = codeCells(panel).flatMap((cell) => cell.model.outputs.toJSON());
    const pictured = outputs.filter((output) => output.metadata?.bandit_teach && output.data["image/png"]);
    const stills = new Map(pictured.map((output) => [textOf(output), output]));
    changeOutputs(panel, (output) => asleep(output, stills));
    saveAsStills(panel, stills);
  }

  // After a reload the kernel may still have the widgets.
  async function wake(panel, button) {
    await panel.sessionContext.ready;
    const kernel = panel.sessionContext.session?.kernel;
    const reply = await kernel?.requestCommInfo({ target_name: "jupyter.widget" }).catch(() => null); // a restart
    const comms = reply?.content.comms ?? {};
    if (panel.isDisposed) return;
    if (changeOutputs(panel, (output) => awake(output, comms))) button?.classList.add("bt-alive");
  }

  async function adopt(panel, { CodeCell, NotebookActions, Widget }) {
    await null; // other extensions add their buttons, and none has yet moved to the overflow menu
    const toolbarItems = guarded(LOST.validate, () => [...panel.toolbar.children()]);
    await panel.context.ready;
    if (panel.isDisposed || !codeCells(panel).some((cell) => sourceOf(cell).includes("bandit_teach"))) return;
    panel.addClass("bt-lesson");
    const ran = new Set();
    const goOn = { tags: ["raises-exception"] }; // an error does not cancel the cells that wait
    const run = (cell) => (ran.add(cell), CodeCell.execute(cell, panel.sessionContext, goOn));
    guarded(LOST.validate, () => hideValidate(panel, toolbarItems));
    guarded(LOST.anyOrder, () => allowAnyOrder(panel, run, ran, NotebookActions));
    const button = guarded(LOST.lessons, () => {
      expect(CodeCell.execute, "CodeCell.execute");
      return addButton(panel, run, Widget);
    });
    guarded(LOST.stills, () => showStills(panel));
    guarded(LOST.waking, () => wake(panel, button));
  }

  // JupyterLab ignores the description that is stored with a picture.
  function describePictures(renderers) {
    const factory = renderers.getFactory("image/png");
    expect(factory.createRenderer, "a factory for PNG");
    function describe(renderer, { mimeType }) {
      const render = renderer.renderModel.bind(renderer);
      renderer.renderModel = async (output) => {
        await render(output);
        guarded(LOST.descriptions, () => {
          const alt = output.metadata[mimeType]?.alt;
          if (alt) renderer.node.querySelector("img").alt = alt;
        });
      };
    }
    function createRenderer(options) {
      const renderer = factory.createRenderer(options);
      guarded(LOST.descriptions, () => describe(renderer, options));
      return renderer;
    }
    renderers.addFactory(Object.assign(Object.create(factory), { createRenderer }));
  }

  // ipywidgets waits two seconds for a widget's state, and then gives up without a last look. A state
  // that came during its last pause would be reported as missing.
  function lookOnceMore({ prototype: manager }) {
    const find = manager.get_model;
    expect(find && manager.has_model, "get_model and has_model");
    manager.get_model = function (id) {
      return find.call(this, id).catch((error) => (this.has_model(id) ? find.call(this, id) : Promise.reject(error)));
    };
  }

  // JupyterLab hands each extension its own packages, as a container of module federation.
  let packages;
  // A package that is missing counts as empty, so that only what uses it fails.
  async function shared(name) {
    // Voilà brings a second copy of the widget manager, and uses the newer of the two.
    const versions = Object.keys(packages[name] ?? {}).sort(new Intl.Collator("en", { numeric: true }).compare);
    try {
      return (await packages[name][versions.at(-1)].get())();
    } catch {
      return {};
    }
  }
  (window._JUPYTERLAB ??= {})["bandit-teach"] = {
    init: (scope) => void (packages = scope),
    async get() {
      const { LabWidgetManager } = await shared("@jupyter-widgets/jupyterlab-manager");
      guarded(LOST.lastLook, () => lookOnceMore(LabWidgetManager));
      // Slides and handouts load this file too. They need nothing more.
      if (!packages["@jupyterlab/cells"]) return () => ({ __esModule: true, default: [] });
      const names = ["@jupyterlab/notebook", "@jupyterlab/cells", "@jupyterlab/rendermime", "@lumino/widgets"];
      const [{ INotebookTracker, NotebookActions }, { CodeCell }, { IRenderMimeRegistry }, { Widget }] =
        await Promise.all(names.map(shared));
      const activate = (app, notebooks, renderers) => {
        Promise.resolve(app.restored).then(() => started(app));
        guarded(LOST.lessons, () => expect(INotebookTracker, "INotebookTracker"));
        if (!INotebookTracker || !notebooks) return;
        document.head.appendChild(document.createElement("style")).textContent = STYLE;
        guarded(LOST.descriptions, () => describePictures(renderers));
        const take = (panel) => guarded(LOST.lessons, () => adopt(panel, { CodeCell, NotebookActions, Widget }));
        guarded(LOST.lessons, () => {
          notebooks.forEach(take);
          notebooks.widgetAdded.connect((_, panel) => take(panel));
        });
      };
      const optional = [INotebookTracker, IRenderMimeRegistry].filter(Boolean);
      const plugin = { id: "bandit-teach:lessons", autoStart: true, optional, activate };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
