// Endless loops in JupyterLite. Its Python cannot be interrupted, only restarted.

import { entries, keepStop } from "./work.js";

const PATIENCE = 15_000; // ms for which a cell runs before the reader is offered a restart
const lessonOf = ({ context }) => context.path.replace(/\.ipynb$/, "");

// Sent by the course's JupyterLab extension, before Bring to life runs a cell.
addEventListener("bt-will-run", (event) => {
  const { model } = event.detail.cell;
  const stopped = entries(lessonOf(event.detail.panel)).get(model.id)?.stopped;
  if (stopped !== model.sharedModel.getSource()) return;
  event.preventDefault();
  const text = `This cell was left out, because you had to stop it. Check it for an endless loop.
Shift-Enter runs it. To end a loop, choose Kernel ▸ Restart Kernel.`;
  model.outputs.fromJSON([{ output_type: "stream", name: "stderr", text }]);
});

export function offerRestart(panel, commands) {
  const { sessionContext: session, content: notebook } = panel;
  const commandId = `bandit-teach:restart-${panel.id}`; // a notice's button can only run a command
  let timer, notice;

  async function execute({ code }) {
    const cell = notebook.widgets.find(({ model }) => model.sharedModel.getSource() === code);
    if (cell) {
      keepStop(lessonOf(panel), cell.model.id, code);
      notebook.scrollToCell(cell);
    }
    await session.restartKernel();
  }
  commands.addCommand(commandId, { execute });

  function offer(code) {
    notice = commands.execute("apputils:notify", {
      message: "A cell is taking a long time. To end an endless loop, restart Python. Your edits are kept.",
      options: { autoClose: false, actions: [{ label: "Restart Python", commandId, args: { code } }] },
    });
  }

  function withdraw() {
    clearTimeout(timer);
    notice?.then((id) => commands.execute("apputils:dismiss-notification", { id }));
    notice = undefined;
  }

  let running; // the id of the request
  session.iopubMessage.connect((_, { header, parent_header: { msg_id }, content }) => {
    if (header.msg_type === "execute_input") {
      withdraw();
      running = msg_id;
      timer = setTimeout(offer, PATIENCE, content.code);
    } else if (msg_id === running && content.execution_state === "idle") withdraw();
  });
  session.statusChanged.connect((_, status) => /restarting|dead/.test(status) && withdraw());
  panel.disposed.connect(withdraw);
}
