// Add Files, Add from Web and Add Websearch.
import { post } from "../common/api.js";
import { Dialog, FormDialog } from "../common/dialog.js";
import { counted, number } from "../common/format.js";
import { Field } from "../common/parts.js";
import { toast } from "../common/toasts.js";
import { html, useState } from "../vendor/preact.js";

// By the route that each posts to.
export const ADDING = {
  files: {
    title: "Add files",
    icon: "FilePlus",
    body: (form) => form,
    fields: () => html`
      <${Field} label="Files" hint="Text, Markdown or HTML, a document a file; or CSV, TSV, JSON or JSON Lines.">
        <input type="file" name="file" multiple required />
      <//>
    `,
  },
  web: {
    title: "Add from web",
    icon: "Globe",
    body: (form) => ({
      urls: form.get("urls").trim().split(/\s+/),
      depth: Number(form.get("depth")),
      max_pages: Number(form.get("pages")),
    }),
    fields: () => html`
      <${Field} label="URLs" hint="One a line. Each site's robots.txt is obeyed.">
        <textarea name="urls" rows="4" placeholder="https://" required />
      <//>
      <${Field} label="Follow links" hint="Steps from each page, within its own site.">
        <input type="number" name="depth" min="0" max="5" defaultValue="0" required />
      <//>
      <${Field} label="Most pages">
        <input type="number" name="pages" min="1" max="5000" defaultValue="100" required />
      <//>
    `,
  },
  websearch: {
    title: "Add websearch",
    icon: "Search",
    body: (form) => ({ query: form.get("query"), results: Number(form.get("results")) }),
    fields: () => html`
      <${Field} label="Search for"><input name="query" required /><//>
      <${Field} label="Results to fetch">
        <input type="number" name="results" min="1" max="200" defaultValue="30" required />
      <//>
    `,
  },
};

function summary({ new: added, updated, unchanged }) {
  const rest = [updated && `${number(updated)} updated`, unchanged && `${number(unchanged)} already there`];
  return [`Added ${counted(added, "document")}`, ...rest.filter(Boolean)].join("; ");
}

export function AddDialog({ kind, base, websearch, changed, close }) {
  const { title, body, fields } = ADDING[kind];
  const [partial, setPartial] = useState();
  async function add(form) {
    const outcome = await post(`${base}/${kind}`, body(form));
    changed();
    if (outcome.skipped.length) return setPartial(outcome);
    toast(summary(outcome));
    close();
  }
  if (kind === "websearch" && !websearch) {
    return html`
      <${Dialog} title=${title} close=${close}>
        <p>
          No search engine is set up. Start the server with <code>--searxng URL</code>, the address of a SearXNG
          instance that answers in JSON.
        </p>
      <//>
    `;
  }
  if (partial) {
    return html`
      <${Dialog} title="${summary(partial)}; ${number(partial.skipped.length)} skipped" close=${close}>
        <ul class="stack">
          ${partial.skipped.map(({ place, cause }) => html`
            <li>
              <p>${place}</p>
              <p class="hint">${cause}</p>
            </li>
          `)}
        </ul>
      <//>
    `;
  }
  return html`<${FormDialog} stays title=${title} verb="Add" action=${add} close=${close}>${fields()}<//>`;
}
