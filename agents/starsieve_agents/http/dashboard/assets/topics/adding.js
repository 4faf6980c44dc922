// Add Files, Add from Web and Add Websearch.
import { post, withQuery } from "../common/api.js";
import { Dialog, FormDialog } from "../common/dialog.js";
import { counted, number } from "../common/format.js";
import { Field, Message } from "../common/parts.js";
import { toast } from "../common/toasts.js";
import { html, useEffect, useMemo, useState } from "../vendor/preact.js";

const MOST_FILES = 10_000;
const MOST_MIB = 256;
// For each option of Add files, its values and their names.
const FORMATS = {
  text: "Text, a document a file",
  lines: "Text, a document a line",
  html: "Web page",
  csv: "Table (CSV or TSV)",
  json: "JSON",
  feed: "RSS or Atom",
  ris: "RIS",
  bibtex: "BibTeX",
  medline: "MEDLINE",
};
const ENCODINGS = {
  cp1252: "Western European (Windows)",
  "utf-16": "Unicode text (UTF-16)",
  cp1250: "Central European (Windows)",
  cp1251: "Cyrillic (Windows)",
  cp1253: "Greek (Windows)",
  cp1254: "Turkish (Windows)",
  cp1255: "Hebrew (Windows)",
  cp1256: "Arabic (Windows)",
  gb18030: "Simplified Chinese",
  big5: "Traditional Chinese",
  cp932: "Japanese (Shift JIS)",
  cp949: "Korean",
};
const DATES = {
  "day-first": "Day first: 31/01/2024",
  "month-first": "Month first: 01/31/2024",
  spreadsheet: "A spreadsheet's count of days",
  epoch: "Seconds since 1970",
};

function Choice({ label, name, usually, among }) {
  return html`
    <${Field} label=${label}>
      <select name=${name}>
        <option value="">${usually}</option>
        ${Object.entries(among).map(([value, text]) => html`<option value=${value}>${text}</option>`)}
      </select>
    <//>
  `;
}

function chosenFiles(form) {
  const files = form.getAll("file");
  if (files.length > MOST_FILES) {
    throw new Error(`These are ${number(files.length)} files. Add up to ${number(MOST_FILES)} at a time.`);
  }
  if (files.reduce((sum, file) => sum + file.size, 0) > MOST_MIB * 2 ** 20) {
    throw new Error(`The files take more than ${MOST_MIB} MiB. Add fewer at a time.`);
  }
  const body = new FormData();
  for (const file of files) body.append("file", file);
  return body;
}

// By the route that each posts to.
export const ADDING = {
  files: {
    title: "Add files",
    icon: "FilePlus",
    body: chosenFiles,
    query: (form) => Object.fromEntries([...form].filter(([name, value]) => name !== "file" && value)),
    fields: () => html`
      <${Field}
        label="Files"
        hint="Choose files, or drop them in the box: text, HTML, PDF, Word, CSV, Excel, JSON, RIS, BibTeX or MEDLINE."
      >
        <input type="file" name="file" multiple required />
      <//>
      <details>
        <summary>Options</summary>
        <div class="stack reading-options">
          <${Field} label="Column or key with the text">
            <input name="text" placeholder="text, body, content or abstract" />
          <//>
          <${Choice} label="Format" name="format" usually="As the file shows" among=${FORMATS} />
          <${Choice} label="Encoding" name="encoding" usually="UTF-8" among=${ENCODINGS} />
          <${Choice} label="Dates" name="dates" usually="As the file shows" among=${DATES} />
          <label class="row">
            <input type="checkbox" name="replace" value="true" />
            Replace documents that have the same id
          </label>
        </div>
      </details>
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

function Remarks({ outcome, close }) {
  const { skipped, more_skipped: more = 0, notices = [] } = outcome;
  const count = skipped.length + more;
  return html`
    <${Dialog} title=${summary(outcome) + (count ? `; ${number(count)} skipped` : "")} close=${close}>
      <ul class="stack remarks">
        ${[...notices, ...skipped].map(({ place, cause }) => html`
          <li>
            <p>${place}</p>
            <p class="hint"><${Message} text=${cause} /></p>
          </li>
        `)}
        ${more > 0 && html`<li class="hint">${number(more)} more were skipped.</li>`}
      </ul>
    <//>
  `;
}

/** Closing it, or leaving the page, cancels the request; the server then adds nothing. */
export function AddDialog({ kind, base, websearch, changed, close }) {
  const { title, body, query, fields } = ADDING[kind];
  const [remarked, setRemarked] = useState();
  const request = useMemo(() => new AbortController(), []);
  useEffect(() => () => request.abort(), []);
  async function add(form) {
    const outcome = await post(withQuery(`${base}/${kind}`, query?.(form)), body(form), request.signal);
    changed();
    if (outcome.skipped.length || outcome.notices) return setRemarked(outcome);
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
  if (remarked) return html`<${Remarks} outcome=${remarked} close=${close} />`;
  return html`<${FormDialog} stays title=${title} verb="Add" action=${add} close=${close}>${fields()}<//>`;
}
