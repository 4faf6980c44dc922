// The Inbox page: profiles at the side, and the chosen one's desk or editor.
import { get } from "../common/api.js";
import { counted, number } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { mayWrite } from "../common/me.js";
import { Button, IconButton, Loaded, SearchBox, classes } from "../common/parts.js";
import { link } from "../common/route.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { AllDesks, Desk } from "./desk.js";
import { Editor, startProfile } from "./editor.js";
import { Welcome } from "./welcome.js";

const PAGE = 100;
const MOST_LISTED = 1000;

// How many deliveries each profile had when this browser last showed it.
const seenKey = (id) => `seen:${id}`;

function Count({ id, deliveries, isOpen }) {
  useEffect(() => {
    if (isOpen) localStorage.setItem(seenKey(id), deliveries);
  }, [isOpen, deliveries]);
  const unseen = isOpen ? 0 : deliveries - (localStorage.getItem(seenKey(id)) ?? deliveries);
  return unseen > 0
    ? html`<span class="badge accent number" title="Since you last looked">+${number(unseen)}</span>`
    : html`<span class="hint number" title="Deliveries">${number(deliveries)}</span>`;
}

function ProfileList({ found, chosen, search, showMore }) {
  if (!found.total)
    return (
      search &&
      html`<p class="empty hint">No profile matches.</p>`
    );
  return html`
    <nav aria-label="Profiles">
      ${found.items.map(({ id, keywords, query, deliveries }) => html`
        <a key=${id} href=${link("inbox", { profile: id })} aria-current=${id === chosen && "page"}>
          <span class="clip">${id}</span>
          <${Count} id=${id} deliveries=${deliveries} isOpen=${id === chosen} />
          <span class="hint clip">${keywords || query || "No keywords"}</span>
        </a>
      `)}
      ${
        found.next &&
        found.items.length < MOST_LISTED &&
        html`<${Button} class="more" onClick=${showMore}>Show more<//>`
      }
      ${found.next && html`
        <p class="empty hint">${counted(found.total - found.items.length, "more profile")}. Search to find one.</p>
      `}
    </nav>
  `;
}

export function Inbox({ query }) {
  const { profile, tab, all } = query;
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const editing = tab === "edit";
  const profiles = useLoad(() => get("api/profiles", { q: search, limit }), [search, limit, editing], {
    every: 5000,
    delay: search ? 120 : 0,
  });
  const [none, setNone] = useState();
  useEffect(() => {
    if (!profiles.busy && !search && profiles.data) setNone(profiles.data.total === 0);
  });

  let desk = none !== undefined && html`<${AllDesks} query=${query} />`;
  if (editing) desk = html`<${Editor} key=${profile} id=${profile} />`;
  else if (profile) desk = html`<${Desk} key=${profile} id=${profile} query=${query} />`;
  else if (none) desk = html`<${Welcome} />`;
  return html`
    <div class=${classes({ inbox: true, chosen: editing || profile || all || none })}>
      <aside class="profiles" aria-label="Your profiles">
        <header class="row">
          <h2 class="grow">
            Profiles <span class="hint number">${profiles.data && number(profiles.data.total)}</span>
          </h2>
          ${mayWrite() && html`<${IconButton} icon="Plus" label="New profile" onClick=${() => startProfile()} />`}
        </header>
        <${SearchBox} label="Search profiles" value=${search} change=${setSearch} />
        ${none === false && html`
          <nav class="everything" aria-label="One inbox">
            <a href=${link("inbox", { all: 1 })} aria-current=${!profile && !editing && "page"}>All profiles</a>
          </nav>
        `}
        <${Loaded} from=${profiles}>
          ${(found) => html`
            <${ProfileList}
              found=${found}
              chosen=${profile}
              search=${search}
              showMore=${() => setLimit(limit + PAGE)}
            />
          `}
        <//>
      </aside>
      <div class="desk" key=${profile}>${desk}</div>
    </div>
  `;
}
