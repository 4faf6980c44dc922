// A box for a query, which underlines a mistake where it stands.
import { html } from "../vendor/preact.js";
import { post } from "./api.js";
import { useLoad } from "./load.js";
import { Marked, Message } from "./parts.js";

export const TYPING_MS = 250;

/** The word at a position, or the last one if the mistake is that the query ends too soon. */
function wordAt(query, position) {
  const characters = [...query.trimEnd()];
  const start = Math.min(position, characters.length - 1);
  const end = characters.findIndex((character, index) => index > start && /\s/.test(character));
  return [start, end < 0 ? characters.length : end];
}

/** With `oneLine`, Enter sends the form. */
export function QueryBox({ label, value = "", change, hint, placeholder, oneLine }) {
  const check = useLoad(() => (value.trim() ? post("api/query-check", { query: value }) : {}), [value], {
    delay: TYPING_MS,
  });
  const { problem, position, notes = [] } = (!check.busy && check.data) || {};
  function onKeyDown(event) {
    if (event.key === "Escape") event.target.blur();
    if (!oneLine || event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  // The mirror lies under the box, with the same text in the same place. It also gives the box its height.
  return html`
    <div class="field">
      <span>${label}</span>
      <div class="query-box">
        <div class="mirror" aria-hidden="true">
          <${Marked} text="${value} " spans=${problem ? [wordAt(value, position)] : []} />
        </div>
        <textarea
          rows="1"
          spellcheck=${false}
          autocapitalize="off"
          aria-label=${label}
          aria-invalid=${Boolean(problem)}
          onInput=${({ target }) => change(target.value)}
          ...${{ value, placeholder, onKeyDown }}
        />
      </div>
      <span class="hint ${problem ? "mistake" : ""}" role="status">
        <${Message} text=${problem?.replace(/^`query`.*?▶.*?\): /s, "") ?? (notes.join(" ") || hint)} />
      </span>
    </div>
  `;
}
