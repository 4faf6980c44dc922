// The first steps, for someone who has no profile yet.
import { get } from "../common/api.js";
import { counted } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { mayWrite } from "../common/me.js";
import { Button, Empty, Icon } from "../common/parts.js";
import { everyItem } from "../settings/listing.js";
import { Source, SourceButtons } from "../settings/sources.js";
import { html } from "../vendor/preact.js";
import { startProfile } from "./editor.js";

const SAMPLED = 50;
const FAILURES_SHOWN = 3;

function Step({ number, done, title, text, children }) {
  return html`
    <li class="card step">
      <span class="marker ${done ? "done" : ""}">${done ? html`<${Icon} name="Check" />` : number}</span>
      <div class="field">
        <h2>${title}</h2>
        <p role="status">${text}</p>
        <div class="row">${children}</div>
      </div>
    </li>
  `;
}

function progress([sources, recent] = []) {
  const count = recent?.items.length;
  if (count) return `${count === SAMPLED ? "At least " : ""}${counted(count, "document")} came in.`;
  if (sources?.some(({ failures }) => !failures)) return "Reading the feeds…";
  return "Follow the feeds of news sites, blogs or journals, or upload files.";
}

export function Welcome() {
  const load = () => Promise.all([everyItem("api/sources"), get("api/recent", { limit: SAMPLED })]);
  const state = useLoad(load, [], { every: 3000 });
  const fed = state.data?.[1].items.length > 0;
  const failing = state.data?.[0].filter(({ failures }) => failures > 0).slice(0, FAILURES_SHOWN) ?? [];
  if (!mayWrite()) return html`<${Empty} icon="Inbox" title="Nothing is being followed yet" />`;
  return html`
    <div class="page stack welcome">
      <h1>Nothing is being followed yet</h1>
      <p>starsieve reads a stream of documents, and delivers the few that you care about.</p>
      <ol class="stack">
        <${Step} number="1" done=${fed} title="Bring in documents" text=${progress(state.data)}>
          <${SourceButtons} changed=${state.reload} />
          ${failing.length > 0 && html`
            <ul class="card things" aria-label="Failing feeds">
              ${failing.map((source) => html`<${Source} key=${source.id} source=${source} changed=${state.reload} />`)}
            </ul>
          `}
        <//>
        <${Step}
          number="2"
          title="Describe an interest"
          text="That is a profile. Give a few keywords, and answer some questions while its preview sharpens."
        >
          <${Button} class=${fed ? "primary" : ""} icon="Plus" onClick=${() => startProfile()}>
            Make your first profile
          <//>
        <//>
        <${Step}
          number="3"
          title="Choose where deliveries go"
          text="They always appear in this inbox. “Send to…” on the profile adds e-mail, chat or a webhook."
        />
      </ol>
    </div>
  `;
}
