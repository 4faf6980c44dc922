// The editor's fields. A field that is not touched keeps its stored value exactly.
import { parse } from "../common/api.js";
import { Button, Field, IconButton } from "../common/parts.js";
import { QueryBox } from "../common/query-box.js";
import { html, useState } from "../vendor/preact.js";

const pieces = (text, separator) =>
  text
    .split(separator)
    .map((piece) => piece.trim())
    .filter(Boolean);

// How each kind of value is written in a box, and read from it.
const TEXT = { write: (value = "") => [value].flat().join(", "), read: (text) => text };
const OPTIONAL = { write: TEXT.write, read: (text) => text.trim() || undefined };
const COMMAS = { write: TEXT.write, read: (text) => pieces(text, /[,;]/) };
const LINES = { write: (lines = []) => lines.join("\n"), read: (text) => pieces(text, "\n") };
const CHOICES = {
  write: (lines = []) => lines.map((line) => [line].flat().join(" | ")).join("\n"),
  read: (text) => pieces(text, "\n").map((line) => (/^[^"()]*\|[^"()]*$/.test(line) ? pieces(line, "|") : line)),
};
const NUMBER = { write: (value) => value ?? "", read: (text) => (text ? Number(text) : undefined) };
const OBJECT = {
  write: (value) => JSON.stringify(value) ?? "",
  read: (text) => (text.trim() ? parse(text) : undefined),
};

function Box({ form, name, kind, label, hint, tag = "textarea", ...rest }) {
  const [text, setText] = useState(kind.write(form.profile[name]));
  function read({ target }) {
    setText(target.value);
    try {
      form.change({ [name]: kind.read(target.value) });
      target.setCustomValidity("");
    } catch (error) {
      target.setCustomValidity(error.message);
    }
  }
  return html`<${Field} label=${label} hint=${hint}><${tag} value=${text} onInput=${read} ...${rest} /><//>`;
}

function Choice({ form, name, label, options }) {
  return html`
    <${Field} label=${label}>
      <select
        value=${form.profile[name] ?? Object.keys(options)[0]}
        onChange=${({ target }) => form.change({ [name]: target.value })}
      >
        ${Object.entries(options).map(([value, text]) => html`<option value=${value}>${text}</option>`)}
      </select>
    <//>
  `;
}

const captionOf = (example) =>
  typeof example === "string" ? example : example.title || example.text || example.html || "Untitled";

function Examples({ form, name, label, noun }) {
  const examples = form.profile[name] ?? [];
  const set = (list) => form.change({ [name]: list });
  const [text, setText] = useState("");
  // Leaving the box adds its text, so that Save never drops what was pasted.
  function add() {
    if (text.trim()) set([...examples, text.trim()]);
    setText("");
  }
  return html`
    <div class="field">
      <${Field} label=${label}>
        <textarea
          rows="2"
          placeholder="Paste the text of ${noun}"
          value=${text}
          onInput=${({ target }) => setText(target.value)}
          onBlur=${add}
        />
      <//>
      <ul class="examples field">
        ${examples.map((example, index) => html`
          <li>
            <span class="clip grow">${captionOf(example).slice(0, 200)}</span>
            <${IconButton} icon="X" label="Remove this example" onClick=${() => set(examples.toSpliced(index, 1))} />
          </li>
        `)}
        ${text.trim() && html`<li><${Button} class="quiet" icon="Plus" onClick=${add}>Add<//></li>`}
      </ul>
    </div>
  `;
}

const FAVOUR = { balanced: "A balance", precision: "Fewer, surer deliveries", recall: "Missing as little as possible" };
const RULE = { calibrated: "Calibrated", star: "The paper's star rule" };
const EMIT = { relevant: "Deliveries only", candidates: "All that passes theta" };
const RULES = [
  { name: "must", kind: CHOICES, label: "Must contain", hint: "One a line; all are required. Write a | b for either." },
  { name: "must_not", kind: LINES, label: "Must not contain", hint: "One a line; any of them rejects a document." },
  { name: "always", kind: LINES, label: "Always deliver", hint: "A watch list of names, ids or domains, one a line." },
  { name: "where", kind: OBJECT, label: "Where", hint: 'Conditions on meta and the host, such as {"source": "wire"}.' },
  { name: "languages", kind: COMMAS, label: "Languages", tag: "input", hint: "Codes such as en, de. Empty means any." },
];
const FRACTION = { kind: NUMBER, tag: "input", type: "number", min: 0, max: 1, step: "any", placeholder: "Automatic" };

/** The server names a rule as the API does, such as `must_not[0]`. This names it as the form does. */
export function inFormsWords(error) {
  function reworded(whole, name, index) {
    const rule = RULES.find((one) => one.name === name);
    return rule ? `“${rule.label}”, entry ${Number(index) + 1}` : whole;
  }
  return error && { message: error.message.replace(/^`(\w+)\[(\d+)\]`/, reworded) };
}

export function ProfileFields({ profile, change, named }) {
  const form = { profile, change };
  const [hasRules] = useState("counter_examples" in profile || RULES.some(({ name }) => name in profile));
  const [isShared] = useState(profile.shared_with?.length > 0);
  return html`
    <${Box}
      form=${form}
      name="id"
      kind=${TEXT}
      label="Name"
      tag="input"
      required
      pattern=".*\\S.*"
      maxlength="256"
      readonly=${Boolean(named)}
    />
    <${Box}
      form=${form}
      name="keywords"
      kind=${TEXT}
      label="Keywords"
      rows="2"
      placeholder="wheat corn harvest exports"
      hint="Say what it is about. Related documents are found too, also without these very words."
    />
    <${QueryBox}
      label="Query"
      value=${profile.query}
      change=${(query) => change({ query })}
      hint=${'Optional. Every delivery must match it, such as `(wheat OR corn) NOT "futures market"`.'}
    />
    <${Examples} form=${form} name="examples" label="Examples" noun="a relevant document" />
    <${Choice} form=${form} name="favour" label="Favour" options=${FAVOUR} />
    <details open=${hasRules}>
      <summary>Rules</summary>
      <div class="stack">
        ${RULES.map((field) => html`<${Box} form=${form} ...${field} />`)}
        <${Examples}
          form=${form}
          name="counter_examples"
          label="Counter-examples"
          noun="a document that you do not want"
        />
      </div>
    </details>
    <details open=${isShared}>
      <summary>Sharing</summary>
      <div class="stack">
        <${Box} form=${form} name="owner" kind=${OPTIONAL} label="Owner" tag="input" hint="Who may change it." />
        <${Box}
          form=${form}
          name="shared_with"
          kind=${COMMAS}
          label="Shared with"
          tag="input"
          hint="Who else may read and judge, with commas between. * is every member."
        />
      </div>
    </details>
    <details>
      <summary>Advanced</summary>
      <div class="stack">
        <${Choice} form=${form} name="rule" label="Rule" options=${RULE} />
        <${Choice} form=${form} name="emit" label="Publish" options=${EMIT} />
        <${Box} form=${form} name="theta" label="Theta" ...${FRACTION} />
        <${Box} form=${form} name="sigma" label="Sigma" ...${FRACTION} />
      </div>
    </details>
    <label class="row">
      <input
        type="checkbox"
        checked=${profile.backfill}
        onChange=${({ target }) => change({ backfill: target.checked })}
      />
      Also deliver what the preview shows
    </label>
  `;
}
