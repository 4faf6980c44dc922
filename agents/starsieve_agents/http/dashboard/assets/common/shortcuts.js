import { html } from "../vendor/preact.js";
import { Dialog } from "./dialog.js";

const SHORTCUTS = [
  [["j", "k"], "Next and previous document"],
  [["y", "n"], "Relevant, or not; again to take it back"],
  [["Y", "N"], "With Shift: the same for a story and its repeats"],
  [["u"], "Undo the last judgement"],
  [["o"], "Open the text"],
  [["x"], "Show or hide a story's repeats"],
  [["."], "Show new arrivals"],
  [["↑", "↓"], "Move in a list of topics or titles"],
  [["Space", "Enter"], "Select a topic or title; zoom in or open it"],
  [["-"], "Zoom out"],
  [["1", "2", "3", "4", "5"], "Go to a page"],
  [["/"], "Search"],
];

export function Shortcuts({ close }) {
  return html`
    <${Dialog} title="Keyboard shortcuts" close=${close}>
      <dl class="shortcuts">
        ${SHORTCUTS.map(([keys, meaning]) => html`
          <dt>
            ${keys.map((key) => html`<kbd>${key}</kbd>`)}
          </dt>
          <dd>${meaning}</dd>
        `)}
      </dl>
    <//>
  `;
}
