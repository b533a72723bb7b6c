// What ipywidgets' controls lack: boxes that a redraw cannot overwrite, and names for screen readers.

// ipywidgets rewrites the number beside a slider whenever the slider changes, even while the reader
// types, and it rounds or ignores a typed value. So its element leaves the page, and a copy takes
// its place. The copy follows it, except while it has the focus or waits for Python's answer.
function numberBox(slider, place, model, signal) {
  const original = slider.querySelector(".widget-readout");
  const handle = slider.querySelector(".noUi-handle");
  const box = original.cloneNode(true);
  const name = slider.querySelector(".widget-label").textContent;
  Object.assign(box, { role: "textbox", ariaLabel: name, spellcheck: false });
  box.classList.remove("overflow");
  box.setAttribute("contenteditable", ""); // ipywidgets listens to elements where this is "true"
  handle.ariaLabel = name;
  original.replaceWith(box);
  let isEdited, byPointer, sent;

  function follow() {
    const text = (handle.ariaValueText = original.textContent); // not the handle's position
    const hasFocus = document.activeElement === box;
    if (!hasFocus && sent === undefined && box.textContent !== text) box.textContent = text;
    box.classList.toggle("bt-outdated", !isEdited && sent === undefined && box.textContent !== text);
  }

  const selectAll = () => getSelection().selectAllChildren(box);
  const listeners = {
    pointerdown: () => (byPointer = true),
    focus: selectAll,
    click: () => isEdited || selectAll(),
    input: () => ((isEdited = true), follow()),
    blur() {
      if (document.activeElement === box) return; // the reader has only gone to another window
      if (box.contains(getSelection().anchorNode)) getSelection().removeAllRanges(); // or it stays highlighted
      if (isEdited) model.send({ slider: place, typed: (sent = box.textContent.slice(0, 100)) });
      isEdited = byPointer = false;
      follow();
    },
    keydown(event) {
      event.stopPropagation(); // or the notebook takes a key for one of its shortcuts
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      if (event.key === "Escape") isEdited = false;
      if (byPointer) box.blur();
      else handle.focus();
    },
  };
  for (const [type, listener] of Object.entries(listeners)) box.addEventListener(type, listener);

  function answered(message) {
    if (message.slider !== place || message.typed !== sent) return;
    sent = undefined;
    follow();
  }
  const changes = new MutationObserver(follow);
  changes.observe(original, { childList: true });
  model.on("msg:custom", answered);
  signal.addEventListener("abort", () => {
    changes.disconnect();
    model.off("msg:custom", answered);
    box.replaceWith(original);
  });
  follow();
}

// ipywidgets also sets a text box's `value` at any time. While the box has the focus, that value is
// held back. It is shown when the reader leaves, unless they have typed their own.
function textBox(input) {
  const shown = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
  let held;
  Object.defineProperty(input, "value", {
    configurable: true,
    get: () => held ?? shown.get.call(input),
    set(text) {
      held = document.activeElement === input ? text : undefined;
      if (held === undefined) shown.set.call(input, text);
    },
  });
  input.addEventListener("change", () => (held = undefined), { capture: true });
  input.addEventListener("blur", () => held === undefined || (input.value = held));
}

const BOXES = ".widget-readout, .widget-text input";

// Says once, under a panel, which convenience a library's new version has cost it.
export function reportLoss(panel, library, loss, error) {
  const text = `With this version of ${library}, ${loss}. The panel still works.`;
  if ([...panel.children].some((child) => child.textContent === text)) return;
  const note = panel.appendChild(document.createElement("div"));
  Object.assign(note, { className: "bt-loss", textContent: text, style: "font-size: 0.85em; opacity: 0.75" });
  console.warn(`bandit-teach: ${text}`, error);
}

function nameTextBox(input) {
  // A box with no label of its own goes with the control before it.
  if (!input.labels[0]?.textContent) input.ariaLabel = input.closest(".widget-box").querySelector("label").textContent;
}

function namePlayButtons({ children: [play, stop] }) {
  play.title = play.ariaLabel = "Play or pause";
  stop.title = stop.ariaLabel = "Stop and go back to the start";
}

// These rely on ipywidgets' markup. If it changes, its own controls stay as they are.
export function improveControls(panel, model, signal) {
  // `standard` finds the same controls without ipywidgets' class names.
  function improve(selector, standard, improvement, loss) {
    try {
      const found = panel.querySelectorAll(selector);
      if (standard && found.length < panel.querySelectorAll(standard).length) throw new Error(`No ${selector}`);
      found.forEach(improvement);
    } catch (error) {
      reportLoss(panel, "ipywidgets", loss, error);
    }
  }
  const [inputs, unnamed] = [".widget-text input", "some controls have no name for a screen reader"];
  improve(".widget-slider", "[role=slider]", (slider, place) => numberBox(slider, place, model, signal),
    "a number typed beside a slider may be rounded or ignored");
  improve(inputs, ".bt-controls input[type=text]", textBox, "a box may change while you type in it");
  improve(inputs, null, nameTextBox, unnamed);
  improve(".widget-play", null, namePlayButtons, unnamed);
  // A finger on a slider would leave the focus in a box, and the box would then not follow.
  const leaveBox = ({ target }) => {
    const focused = document.activeElement;
    if (target !== focused && focused?.matches(BOXES)) focused.blur();
  };
  panel.addEventListener("pointerdown", leaveBox, { capture: true, signal });
}

export function stopPlaying(panel) {
  panel.querySelector(".widget-play button:has(.fa-pause)")?.click();
}
