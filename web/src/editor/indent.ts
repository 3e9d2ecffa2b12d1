/** Indenting a new line by the brackets that are open, as `toad fmt` does. */

import { indentOnInput, indentService } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";

const STEP = 2;

/** Whether a line leaves a bracket open. Those in texts and comments do not count. */
function opens(line: string): boolean {
  const code = line.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*/g, "");
  let depth = 0;
  for (const mark of code) {
    if ("([{".includes(mark)) depth++;
    else if (")]}".includes(mark)) depth = Math.max(0, depth - 1);
  }
  return depth > 0;
}

export const indenting: Extension = [
  indentService.of((context, position) => {
    const line = context.lineAt(position, 1);
    const before = context.state.sliceDoc(0, line.from).trimEnd();
    const above = before.slice(before.lastIndexOf("\n") + 1);
    const closes = /^\s*[)\]}]/.test(line.text);
    return Math.max(0, above.search(/\S|$/) + STEP * (Number(opens(above)) - Number(closes)));
  }),
  EditorState.languageData.of(() => [{ indentOnInput: /^\s*[)\]}]$/ }]),
  indentOnInput(),
];
