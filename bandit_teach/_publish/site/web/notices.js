// Tells the reader that a convenience is lost. It uses nothing of JupyterLite, which may be the cause.

const STYLE = `position: fixed; z-index: 10000; inset: auto 0 0; color: #fff; background: #b3261e;
  font: 15px/1.4 system-ui, sans-serif`;
const told = new Set();
let bar;

/** Shows a message, once, until the reader closes it. */
export function tell(message, cause) {
  if (cause) console.warn(message, cause);
  if (told.has(message)) return;
  told.add(message);
  bar ??= Object.assign(document.createElement("div"), { id: "notices", role: "alert", style: STYLE });
  const line = Object.assign(document.createElement("p"), { style: "margin: 0.5em 1em" });
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  close.onclick = () => line.remove();
  line.append(`${message} `, close);
  document.body.appendChild(bar).append(line);
}

/** The same function, but a failure is told and goes no further. */
export function guarded(message, call) {
  return async (...given) => {
    try {
      return await call(...given);
    } catch (error) {
      tell(message, error);
    }
  };
}
