// Small pieces that every page uses.
import * as icons from "../vendor/icons.js";
import { html } from "../vendor/preact.js";
import { webUrl } from "./format.js";

export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

export function Icon({ name }) {
  const shapes = icons[name].map(([tag, attributes]) => html`<${tag} ...${attributes} />`);
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">${shapes}</svg>`;
}

export function Button({ icon, children, ...rest }) {
  return html`
    <button type="button" ...${rest}>
      ${icon && html`<${Icon} name=${icon} />`}${children}
    </button>
  `;
}

export function IconButton({ label, class: more = "", ...rest }) {
  return html`<${Button} class="quiet ${more}" aria-label=${label} title=${label} ...${rest} />`;
}

export function Card({ title, note, class: more = "", children }) {
  return html`
    <section class="card ${more}" aria-label=${title}>
      <header>
        <h2>${title}</h2>
        <span class="hint">${note}</span>
      </header>
      ${children}
    </section>
  `;
}

export function Field({ label, hint, children }) {
  return html`
    <div class="field">
      <label class="field">
        <span>${label}</span>
        ${children}
      </label>
      ${hint && html`<span class="hint">${hint}</span>`}
    </div>
  `;
}

/** `tabs` has, by name, a pair that begins with the label. `to(name)` gives the address. */
export function Tabs({ label, tabs, current, to }) {
  return html`
    <nav class="tabs" aria-label=${label}>
      ${Object.entries(tabs).map(([name, [text]]) => html`
        <a href=${to(name)} aria-current=${name === current && "page"}>${text}</a>
      `)}
    </nav>
  `;
}

export function SearchBox({ label, value, change }) {
  const onKeyDown = (event) => event.key === "Escape" && event.target.blur();
  return html`
    <input
      type="search"
      placeholder=${label}
      aria-label=${label}
      value=${value}
      onKeyDown=${onKeyDown}
      onInput=${(event) => change(event.target.value)}
    />
  `;
}

export function Empty({ icon, title, children }) {
  return html`
    <div class="empty">
      <${Icon} name=${icon} />
      <h2>${title}</h2>
      ${children}
    </div>
  `;
}

/** The server's messages put names between backticks. */
export function Message({ text }) {
  return text.split(/`([^`]*)`/).map((piece, index) =>
    index % 2
      ? html`<code>${piece}</code>`
      : piece,
  );
}

export function Problem({ error, retry }) {
  if (!error) return null;
  return html`
    <div class="problem" role="alert">
      <${Icon} name="CircleAlert" />
      <p class="grow"><${Message} text=${error.message} /></p>
      ${retry && html`<${Button} onClick=${retry}>Try again<//>`}
    </div>
  `;
}

/** Shows what `useLoad` gave, through the function that is its child. Old data stays beneath an error. */
export function Loaded({ from, children: show }) {
  const waiting =
    !from.error &&
    html`<p class="loading" role="status">Loading…</p>`;
  return html`
    <${Problem} error=${from.error} retry=${from.reload} />
    ${from.data === undefined ? waiting : show(from.data)}
  `;
}

export function SiteLink({ url }) {
  const target = webUrl(url);
  return (
    target &&
    html`<a href=${target.href} target="_blank" rel="noopener noreferrer">${target.host.replace(/^www\./, "")}</a>`
  );
}

function spansOf(text, terms) {
  if (!terms.length) return [];
  const spaced = String.raw`[[\p{L}\p{N}]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]]`;
  const edge = `(?:(?<!${spaced})|(?!${spaced}))`;
  const words = terms
    .toSorted((a, b) => b.length - a.length)
    .map((term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const found = text.matchAll(new RegExp(`${edge}(?:${words.join("|")})${edge}`, "giv"));
  return [...found].map((match) => [match.index, match.index + match[0].length]);
}

/** From the server's code points to JavaScript's units. */
function inUnits(text, spans) {
  if (!spans.length) return spans;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return spans.map((span) => span.map((place) => offsets[place]));
}

/** Text with the given words and spans marked. It stays text: nothing in it is read as markup. */
export function Marked({ text, terms = [], spans = [] }) {
  const marks = [...spansOf(text, terms), ...inUnits(text, spans)].sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  const pieces = [];
  let done = 0;
  for (const [start, end] of marks) {
    if (end <= done) continue;
    pieces.push(text.slice(done, start), html`<mark>${text.slice(Math.max(start, done), end)}</mark>`);
    done = end;
  }
  return [...pieces, text.slice(done)];
}
