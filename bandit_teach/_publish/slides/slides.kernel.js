// Watches the connection to Python, and pauses the controls while their pictures cannot be redrawn.

const { baseUrl, kernelId } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
const notice = document.getElementById("bt-notice");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const unanswered = new Set(); // the moves that Python has not yet dealt with
const LOST = "The connection to Python is lost, so the panels are paused. Trying again…";
let leaving = false; // a page ends its own kernel when it closes
addEventListener("beforeunload", () => (leaving = true), { capture: true });

function say(words) {
  notice.textContent = words;
  notice.hidden = !words;
  for (const panel of document.querySelectorAll(".bt-panel")) panel.inert = Boolean(words);
  if (!words) return;
  for (const view of document.querySelectorAll(".bt-view")) view.dispatchEvent(new Event("bt-stop"));
}

// The server's HTTP status for this page's kernel, or 0 if there is no reply.
const ask = () =>
  fetch(`${baseUrl}api/kernels/${kernelId}`, { cache: "no-store", signal: AbortSignal.timeout(5000) })
    .then((reply) => reply.status)
    .catch(() => 0);

async function startAgain(why) {
  say(`${why} Starting again on this slide…`);
  await pause(2000);
  location.reload();
}

// Returns whether it worked. After a long sleep, Jupyter no longer reconnects by itself.
async function reconnect(kernel) {
  await Promise.race([kernel.reconnect().catch(() => {}), pause(5000)]);
  return kernel.connectionStatus === "connected";
}

async function watch() {
  ask(); // which tells the server that this kernel has a page, however slowly the rest loads
  while (!window.jupyterapp) await pause(200);
  const kernel = jupyterapp.widgetManager?.kernel;
  // No automatic reload here: a notebook that kills its kernel would reload for ever.
  if (!kernel) return say("Python stopped while it ran this notebook. Reload to try again.");
  kernel.anyMessage.connect((_, { msg, direction }) => {
    if (direction === "send" && msg.content.data?.method === "update") unanswered.add(msg.header.msg_id);
    if (msg.content.execution_state === "idle") unanswered.delete(msg.parent_header.msg_id);
  });
  kernel.connectionStatusChanged.connect((_, status) => {
    if (status !== "connected" && !leaving && notice.hidden) say(LOST);
  });
  while (!leaving) {
    const status = await ask();
    if (leaving) return;
    const gone = status === 404 || (status === 200 && kernel.isDisposed);
    if (gone) return startAgain("Python has stopped.");
    if (status === 403) say("bandit-teach was restarted. Open the new address that the terminal shows.");
    else if (status !== 200) say(`${LOST} Is bandit-teach still running?`);
    else if (!notice.hidden && (await reconnect(kernel))) {
      for (let i = 0; i < 25 && unanswered.size; i++) await pause(200);
      // A slider whose last move got no answer never sends another.
      if (unanswered.size) return startAgain("A move was lost on its way to Python.");
      if (kernel.connectionStatus === "connected") say("");
    }
    await pause(1000);
  }
}

watch();
