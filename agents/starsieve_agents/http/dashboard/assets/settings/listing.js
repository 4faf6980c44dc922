// What the pages of sources, destinations and keys share: a list of things, each with its state and its buttons.
import { call, get } from "../common/api.js";
import { Dialog, FormDialog } from "../common/dialog.js";
import { useLoad } from "../common/load.js";
import { Button, Empty, IconButton, Loaded, Message } from "../common/parts.js";
import { html, useState } from "../vendor/preact.js";

const PAGE = 200;

export async function everyItem(path, after) {
  const { items, next } = await get(path, { after, limit: path === "api/keys" ? null : 1000 });
  return next ? [...items, ...(await everyItem(path, next))] : items;
}

export const useListing = (path) => useLoad(() => everyItem(path), [], { every: 3000 });

/** Gives the dialog to draw, and `show(Component, props)`, which opens one. */
export function useDialog() {
  const [shown, setShown] = useState();
  const close = () => setShown((latest) => (latest === shown ? null : latest)); // it may have opened the next
  const dialog = shown && html`<${shown.Component} ...${shown.props} close=${close} />`;
  return [dialog, (Component, props) => setShown({ Component, props })];
}

/** What is failing comes first. */
export function Listing({ from, icon, none, children: row }) {
  const [limit, setLimit] = useState(PAGE);
  const ordered = (items) => items.toSorted((a, b) => Boolean(b.failures) - Boolean(a.failures));
  const show = (items) => html`
    <div class="card">
      <ul class="things">${ordered(items).slice(0, limit).map(row)}</ul>
      ${!items.length && html`<${Empty} icon=${icon} title=${none} />`}
      ${items.length > limit && html`<${Button} class="more" onClick=${() => setLimit(limit + PAGE)}>Show more<//>`}
    </div>
  `;
  return html`<${Loaded} from=${from}>${show}<//>`;
}

export function Thing({ name, facts, error, children }) {
  return html`
    <li class="letter">
      <div class="grow">
        <strong dir="auto">${name}</strong>
        <p class="hint">${facts.filter(Boolean).join(" · ")}</p>
        ${error && html`<p class="hint mistake"><${Message} text=${error} /></p>`}
      </div>
      <div class="row">${children}</div>
    </li>
  `;
}

export function Remove({ name, path, verb = "Remove", consequence, changed }) {
  const [dialog, show] = useDialog();
  const action = () => call("DELETE", path).then(changed);
  const children = html`<p>${consequence}</p>`;
  const ask = () => show(FormDialog, { danger: true, title: `${verb} “${name}”?`, verb, action, children });
  return html`<${IconButton} icon="Trash2" label="${verb} ${name}" onClick=${ask} />${dialog}`;
}

export function Secret({ title, value, note, close }) {
  const [outcome, setOutcome] = useState();
  const copy = async () => setOutcome(await navigator.clipboard.writeText(value).then(() => "Copied", () => "Refused"));
  return html`
    <${Dialog} title=${title} close=${close}>
      <div class="stack">
        <p>Copy it now. It is not shown again.</p>
        <input readonly aria-label=${title} value=${value} onFocus=${({ target }) => target.select()} />
        ${note && html`<p class="hint"><${Message} text=${note} /></p>`}
        <footer>
          ${navigator.clipboard && html`<${Button} onClick=${copy}>${outcome ?? "Copy"}<//>`}
          <${Button} class="primary" onClick=${close}>Done<//>
        </footer>
      </div>
    <//>
  `;
}
