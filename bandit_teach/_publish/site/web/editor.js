// A cell's editor.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** Lets Tab move on to the next control, until the reader types or clicks in the editor. */
const letTabLeave = (view) => view.setTabFocusMode(2 ** 40);

/** Puts an editor in place of an element. Returns a function that sets its text. */
export function edit(placeholder, source, { changed, run }) {
  const runKeys = ["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run: () => (run(), true) }));
  const view = new EditorView({
    doc: source,
    extensions: [
      keymap.of([...runKeys, { key: "Escape", run: letTabLeave }, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      history(),
      python(),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      syntaxHighlighting(classHighlighter), // page.css has the colours
      EditorView.lineWrapping,
      EditorView.domEventObservers({
        blur: (_, view) => letTabLeave(view),
        mousedown: (_, view) => view.setTabFocusMode(false),
      }),
      EditorView.contentAttributes.of({
        "aria-label": "Python code. Shift-Enter runs it. To leave, press Esc and then Tab.",
      }),
      EditorView.updateListener.of(
        (update) => update.docChanged && changed(update.state.doc.toString()),
      ),
    ],
  });
  letTabLeave(view);
  placeholder.replaceWith(view.dom);
  return (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
}
