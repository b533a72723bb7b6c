// Markdown that is made in the page: outputs, and the reader's notes. Formulas are left for MathJax.

import { removeMath, replaceMath } from "@jupyter-widgets/base-manager/lib/latex";
import { marked } from "marked";

export function toHTML(source) {
  const { text, math } = removeMath(source);
  return replaceMath(marked.parse(text), math);
}
