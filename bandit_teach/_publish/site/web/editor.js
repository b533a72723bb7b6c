// A cell's editor.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  defaultHighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorView, keymap } from "@codemirror/view";

/** Puts an editor in place of an element. Returns a function that sets its text. */
export function edit(placeholder, source, { changed, run }) {
  const runKeys = ["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run: () => (run(), true) }));
  const view = new EditorView({
    doc: source,
    extensions: [
      keymap.of([...runKeys, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      history(),
      python(),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      syntaxHighlighting(defaultHighlightStyle),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({
        "aria-label": "Python code. Shift-Enter runs it. Esc, then Tab, leaves it.",
      }),
      EditorView.updateListener.of(
        (update) => update.docChanged && changed(update.state.doc.toString()),
      ),
    ],
  });
  placeholder.replaceWith(view.dom);
  return (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
}
