// The Inbox page: profiles at the side, and the chosen one's desk or editor.
import { get } from "../common/api.js";
import { counted, number } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { Button, Empty, IconButton, Loaded, SearchBox, classes } from "../common/parts.js";
import { link } from "../common/route.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { Desk } from "./desk.js";
import { Editor, startProfile } from "./editor.js";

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
      ${found.items.map(({ id, keywords, deliveries }) => html`
        <a key=${id} href=${link("inbox", { profile: id })} aria-current=${id === chosen && "page"}>
          <span class="clip">${id}</span>
          <${Count} id=${id} deliveries=${deliveries} isOpen=${id === chosen} />
          <span class="hint clip">${keywords || "No keywords"}</span>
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

function Welcome() {
  return html`
    <${Empty} icon="Inbox" title="Nothing is being followed yet">
      <p>A profile says what you care about, in a few keywords or by example. Matching documents arrive here.</p>
      <${Button} class="primary" icon="Plus" onClick=${() => startProfile()}>Make your first profile<//>
    <//>
  `;
}

export function Inbox({ query }) {
  const { profile, tab } = query;
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const editing = tab === "edit";
  const profiles = useLoad(() => get("api/profiles", { q: search, limit }), [search, limit, editing], {
    every: 5000,
    delay: search ? 120 : 0,
  });
  const settled = !profiles.busy && !search;
  const none = settled && profiles.data?.total === 0;
  const first = settled && profiles.data?.items[0]?.id;
  useEffect(() => {
    const wide = matchMedia("(width >= 50rem)").matches;
    if (wide && first && !profile && !editing) location.replace(link("inbox", { profile: first }));
  }, [first, profile, editing]);

  let desk =
    none &&
    html`<${Welcome} />`;
  if (editing)
    desk = html`<${Editor} key=${profile} id=${profile} />`;
  else if (profile)
    desk = html`<${Desk} key=${profile} id=${profile} query=${query} />`;
  return html`
    <div class=${classes({ inbox: true, chosen: desk })}>
      <aside class="profiles">
        <header class="row">
          <h2 class="grow">
            Profiles <span class="hint number">${profiles.data && number(profiles.data.total)}</span>
          </h2>
          <${IconButton} icon="Plus" label="New profile" onClick=${() => startProfile()} />
        </header>
        <${SearchBox} label="Search profiles" value=${search} change=${setSearch} />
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
