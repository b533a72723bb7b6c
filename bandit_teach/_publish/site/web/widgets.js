// Jupyter's widgets and their manager, joined to the page's Python in place of a kernel.

import * as base from "@jupyter-widgets/base";
import { ManagerBase } from "@jupyter-widgets/base-manager";
import * as controls from "@jupyter-widgets/controls";
import { Widget } from "@lumino/widgets";
import { Outputs } from "./outputs.js";
import anywidget from "./anywidget.js"; // from its Python package

// The widget behind `interact`. Jupyter's own would bring half of JupyterLab with it.
class OutputModel extends base.DOMWidgetModel {
  outputs = new Outputs(document.createElement("div"));
}
class OutputView extends base.DOMWidgetView {
  render() {
    this.el.append(this.model.outputs.element);
  }
}

const MODULES = {
  "@jupyter-widgets/base": base,
  "@jupyter-widgets/controls": controls,
  "@jupyter-widgets/output": { OutputModel, OutputView },
  anywidget: anywidget(base),
};

export class Manager extends ManagerBase {
  #comms = new Map();
  #catchers = [];

  constructor(python) {
    super();
    this.python = python;
  }

  async loadClass(name, module) {
    if (!MODULES[module]?.[name]) throw new Error(`This page has no widgets from ${module}.`);
    return MODULES[module][name];
  }

  async receive({ kind, parent, comm_id, data, metadata }, buffers) {
    const views = buffers.map((bytes) => new DataView(bytes.buffer));
    const message = {
      content: { comm_id, data },
      metadata,
      buffers: views,
      parent_header: { msg_id: parent },
    };
    if (kind !== "comm_open") return this.#comms.get(comm_id)?.[kind]?.(message);
    const model = await this.handle_comm_open(this.#comm(comm_id), message);
    if (model instanceof OutputModel) this.#catchers.push(model);
  }

  /** Whether an Output widget has taken this output for itself. */
  async caught({ parent, output }) {
    await Promise.all(this.#catchers.map((model) => model.state_change));
    const model = this.#catchers.findLast((model) => model.get("msg_id") === parent);
    model?.outputs.add(output, this.python);
    return Boolean(model);
  }

  /** Puts a widget in the page. Returns a function that takes it away. */
  async show(id, element) {
    const view = await this.create_view(await this.get_model(id));
    if (element.isConnected) Widget.attach(view.luminoWidget, element);
    else element.append(view.el);
    return () => {
      // Its element may have left the page already, and Lumino would then refuse to detach it.
      view.luminoWidget.clearFlag(Widget.Flag.IsAttached);
      view.remove();
    };
  }

  #comm(comm_id) {
    const listeners = {};
    this.#comms.set(comm_id, listeners);
    // A widget holds back its next value until it hears that Python is idle, so a drag never queues.
    const idle = (callbacks) => () =>
      callbacks?.iopub?.status?.({ content: { execution_state: "idle" } });
    return {
      comm_id,
      on_msg: (listener) => (listeners.comm_msg = listener),
      on_close: (listener) => (listeners.comm_close = listener),
      send: (data, callbacks, _, buffers) =>
        this.python.send({ comm_id, data }, { done: idle(callbacks) }, buffers),
      close() {},
    };
  }
}
