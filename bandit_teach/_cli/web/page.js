// Draws each stored picture with the live panels' view, standing in for the kernel behind it.

import view from "./view.js";

for (const stored of document.querySelectorAll(".bt-panel > script")) {
  const picture = JSON.parse(stored.textContent);
  const listeners = {};
  const model = {
    get: () => picture,
    on: (event, listener) => (listeners[event] = listener),
    async send(message) {
      if (message !== "send plotly") return;
      const script = await fetch(new URL("plotly.min.js", import.meta.url));
      listeners["msg:custom"]("plotly", [await script.arrayBuffer()]);
    },
  };
  view.render({ model, el: stored.nextElementSibling });
}
