// The text of one document.
import { html } from "../vendor/preact.js";
import { Dialog } from "./dialog.js";
import { counted, moment } from "./format.js";
import { useLoad } from "./load.js";
import { Loaded, Marked, SiteLink } from "./parts.js";

const MOST_CHARACTERS = 200_000;

/** `item` has an id, a title and perhaps the terms to mark; `fetchText(item)` gives its page. */
export function Reader({ item, fetchText, close }) {
  const page = useLoad(() => fetchText(item), [item.id]);
  return html`
    <${Dialog} wide title=${item.title || "Untitled"} close=${close}>
      <${Loaded} from=${page}>
        ${({ id, text = "", url, time, partial }) => html`
          <div class="stack">
            <div class="row hint">
              <${SiteLink} url=${url} />
              ${time != null && html`<span>${moment(time)}</span>`}
              <code class="clip" title="Document id">${id}</code>
            </div>
            <p class="prose" dir="auto">
              <${Marked} text=${text.slice(0, MOST_CHARACTERS).replace(/\n\s*\n/g, "\n\n")} terms=${item.terms} />
            </p>
            ${text.length > MOST_CHARACTERS && html`
              <p class="hint">${counted(text.length - MOST_CHARACTERS, "more character")} not shown.</p>
            `}
            ${partial && html`<p class="hint">The filter no longer holds the full text.</p>`}
          </div>
        `}
      <//>
    <//>
  `;
}
