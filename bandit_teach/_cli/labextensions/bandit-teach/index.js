// A JupyterLab extension for notebooks that use bandit_teach. A widget ends with its kernel, and a
// saved one reopens as an error. So a panel is saved as its still picture, and one click runs the
// notebook without moving the page. This file is loaded as it is: there is nothing to build.

(() => {
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  const STYLE = `
    .jp-Toolbar > .bt-revive.jp-Toolbar-item { height: 24px; margin: 3px 8px 0 2px; align-items: center; padding: 0 10px; border: 0; border-radius: 4px; white-space: nowrap; cursor: pointer; color: #fff; background: #0b5cad; font: 600 13px var(--jp-ui-font-family); }
    .jp-Toolbar > .bt-revive.bt-alive.jp-Toolbar-item { color: var(--jp-ui-font-color2); background: none; font-weight: 400; }
    .bt-lesson { --bt-dead: "Python has stopped or restarted. Press ▶ Bring to life in the toolbar, or click here."; }
    .jp-RenderedHTMLCommon .bt-run-prompt { margin: 0 0 6px; padding: 6px 10px; border-left: 4px solid var(--jp-brand-color1); background: var(--jp-layout-color2); font-weight: 600; cursor: pointer; }`;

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
    context.saveState.connect((_, state) => (saving = state === "started"));
    model.toJSON = () => {
      const notebook = toJSON();
      if (!saving || notebook.metadata.widgets) return notebook;
      saving = false;
      const sleeping = (cell) => ({ ...cell, outputs: cell.outputs.map((each) => asleep(each, stills)) });
      return { ...notebook, cells: notebook.cells.map((cell) => (cell.outputs ? sleeping(cell) : cell)) };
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
    const unpin = pin(notebook, clicked ?? inView ?? notebook.widgets[0]);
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
        unpin();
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
  // name comes from any other cell above, the reader is told. Returns a function that runs a cell.
  function allowAnyOrder(panel, { CodeCell, NotebookActions }) {
    const ran = new Set();
    const goOn = { tags: ["raises-exception"] }; // an error does not cancel the cells that wait
    const run = (cell) => (ran.add(cell), CodeCell.execute(cell, panel.sessionContext, goOn));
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
    return run;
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

  async function adopt(panel, parts) {
    await null; // other extensions add their buttons, and none has yet moved to the overflow menu
    const validate = [...panel.toolbar.children()].find((item) => item.props?.className === "validate-button");
    await panel.context.ready;
    const cells = codeCells(panel).map((cell) => cell.model);
    if (!cells.some((cell) => cell.sharedModel.getSource().includes("bandit_teach"))) return;
    const outputs = cells.flatMap((cell) => cell.outputs.toJSON());
    const pictured = outputs.filter((output) => output.metadata?.bandit_teach && output.data["image/png"]);
    const stills = new Map(pictured.map((output) => [textOf(output), output]));
    panel.addClass("bt-lesson");
    // nbgrader's Validate runs a homework's tests. A lesson has none, so it would always succeed.
    if (!cells.some((cell) => cell.getMetadata("nbgrader"))) validate?.hide();
    const button = addButton(panel, allowAnyOrder(panel, parts), parts.Widget);
    saveAsStills(panel, stills);
    changeOutputs(panel, (output) => asleep(output, stills));

    // After a reload the kernel may still have the widgets.
    await panel.sessionContext.ready;
    const kernel = panel.sessionContext.session?.kernel;
    const reply = await kernel?.requestCommInfo({ target_name: "jupyter.widget" }).catch(() => null); // a restart
    const comms = reply?.content.comms ?? {};
    if (changeOutputs(panel, (output) => awake(output, comms))) button.classList.add("bt-alive");
  }

  // JupyterLab ignores the description that is stored with a picture.
  function describePictures(renderers) {
    const factory = renderers.getFactory("image/png");
    function createRenderer(options) {
      const renderer = factory.createRenderer(options);
      const render = renderer.renderModel.bind(renderer);
      renderer.renderModel = async (output) => {
        await render(output);
        const alt = output.metadata[options.mimeType]?.alt;
        if (alt) renderer.node.querySelector("img").alt = alt;
      };
      return renderer;
    }
    renderers.addFactory({ ...factory, createRenderer });
  }

  // ipywidgets waits two seconds for a widget's state, and then gives up without a last look. A state
  // that came during its last pause would be reported as missing.
  function lookOnceMore({ prototype: manager }) {
    const find = manager.get_model;
    manager.get_model = function (id) {
      return find.call(this, id).catch((error) => (this.has_model(id) ? find.call(this, id) : Promise.reject(error)));
    };
  }

  // JupyterLab hands each extension its own packages, as a container of module federation.
  let packages;
  // Voilà brings a second copy of the widget manager, and uses the newer of the two.
  const shared = async (name) => {
    const versions = Object.keys(packages[name]).sort(new Intl.Collator("en", { numeric: true }).compare);
    return (await packages[name][versions.at(-1)].get())();
  };
  (window._JUPYTERLAB ??= {})["bandit-teach"] = {
    init: (scope) => void (packages = scope),
    async get() {
      lookOnceMore((await shared("@jupyter-widgets/jupyterlab-manager")).LabWidgetManager);
      // Slides and handouts load this file too. They need nothing more.
      if (!packages["@jupyterlab/cells"]) return () => ({ __esModule: true, default: [] });
      const names = ["@jupyterlab/notebook", "@jupyterlab/cells", "@jupyterlab/rendermime", "@lumino/widgets"];
      const [{ INotebookTracker, NotebookActions }, { CodeCell }, { IRenderMimeRegistry }, { Widget }] =
        await Promise.all(names.map(shared));
      const activate = (app, notebooks, renderers) => {
        if (!notebooks) return;
        document.head.appendChild(document.createElement("style")).textContent = STYLE;
        describePictures(renderers);
        const parts = { CodeCell, NotebookActions, Widget };
        notebooks.forEach((panel) => adopt(panel, parts));
        notebooks.widgetAdded.connect((_, panel) => adopt(panel, parts));
      };
      const optional = [INotebookTracker, IRenderMimeRegistry];
      const plugin = { id: "bandit-teach:lessons", autoStart: true, optional, activate };
      return () => ({ __esModule: true, default: plugin });
    },
  };
})();
