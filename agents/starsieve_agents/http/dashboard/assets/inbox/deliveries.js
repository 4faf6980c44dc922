// The live list of what one profile delivers, or all of them.
import { counted, number } from "../common/format.js";
import { useKeys } from "../common/keys.js";
import { useLoad } from "../common/load.js";
import { Button, Empty, Loaded } from "../common/parts.js";
import { link } from "../common/route.js";
import { Thumbs } from "../common/thumbs.js";
import { reporting } from "../common/toasts.js";
import { html, useEffect, useRef, useState } from "../vendor/preact.js";
import { folded } from "./folding.js";
import { Glance } from "./learned.js";
import { pageOfDeliveries, useDeliveries } from "./live.js";
import { Story, useStoryKeys } from "./story.js";

const READING_MS = 15_000; // after a key or a touch, which unlike a pointer do not rest on the list

function Fold({ lead, others, desk }) {
  const [unfolded, setUnfolded] = useState(false);
  const ids = [lead, ...others].map((decision) => decision.doc_id);
  return html`
    <li>
      <${Story} item=${lead} desk=${desk} />
      ${others.length > 0 && html`
        <div class="fold">
          <${Button}
            class="quiet unfold"
            icon=${unfolded ? "ChevronDown" : "ChevronRight"}
            aria-expanded=${unfolded}
            onClick=${() => setUnfolded(!unfolded)}
          >
            ${counted(others.length, "repeat")}
          <//>
          <span class="grow" />
          ${desk.judge && html`<span class="hint">All ${number(ids.length)}</span>`}
          <${Thumbs} desk=${desk} ids=${ids} />
        </div>
      `}
      ${unfolded && html`
        <div class="members">
          ${others.map((item) => html`<${Story} key=${item.id} item=${item} desk=${desk} />`)}
        </div>
      `}
    </li>
  `;
}

function Feed({ firstPage, place, deskOf, showing }) {
  const feed = useRef();
  const touched = useRef(-Infinity);
  const touch = () => (touched.current = performance.now());
  const isReading = () =>
    !feed.current || // the timer may fire once more after the list has gone
    feed.current.querySelector(".stories:hover") ||
    feed.current.closest(".desk").scrollTop > 0 ||
    document.querySelector("dialog[open]") ||
    performance.now() - touched.current < READING_MS;
  const live = useDeliveries(place.profile, firstPage, isReading);
  const { stories } = live;
  useEffect(() => void showing?.(live.shown.map(({ profile_id }) => profile_id)), [live.shown]);
  // The keyboard goes on from where the list ended, since the button may be gone.
  const [end, setEnd] = useState();
  const rows = () => [...feed.current.querySelectorAll(".story")];
  useEffect(() => void (end && rows().slice(0, end.rows).at(-1)?.focus({ preventScroll: true })), [end]);
  async function showOlder() {
    const before = rows().length;
    await live.showOlder();
    setEnd({ rows: before + 1 });
  }
  function showArrivals() {
    live.showArrivals();
    feed.current.closest(".desk").scrollTo(0, 0);
  }
  useStoryKeys();
  useKeys({ ".": showArrivals });

  return html`
    <section
      class="feed"
      ref=${feed}
      aria-label="Deliveries"
      onFocusIn=${touch}
      onKeyDown=${touch}
      onPointerDown=${touch}
    >
      <h2 class="unseen">Deliveries</h2>
      <div class="arrivals" role="status">
        ${live.waiting > 0 && html`
          <${Button} class="primary" icon="ArrowUp" onClick=${showArrivals}>${number(live.waiting)} new<//>
        `}
        ${!live.connected && !live.waiting && html`<span class="badge bad">Connection lost. Trying again…</span>`}
      </div>
      <div class="card">
        ${stories.length > 0 && html`
          <ul class="stories">
            ${stories.map((story) => html`<${Fold} ...${story} desk=${deskOf(story.lead.profile_id)} />`)}
          </ul>
        `}
        ${
          !stories.length &&
          !live.next &&
          html`
            <${Empty} icon="Inbox" title="Nothing delivered yet">
              <p>
                Matching documents appear here as they arrive from your${" "}
                <a href=${link("settings")}>sources</a>.
              </p>
              ${place.profile && html`
                <a class="button" href=${link("inbox", { ...place, tab: "near" })}>Judge some near misses</a>
              `}
            <//>
          `
        }
      </div>
      ${live.next && html`<${Button} class="more" onClick=${reporting(showOlder)}>Show older<//>`}
    </section>
  `;
}

export function Deliveries({ desk, ...rest }) {
  const first = useLoad(() => pageOfDeliveries(desk?.id).then(folded), []);
  const list = html`<${Loaded} from=${first}>${(page) => html`<${Feed} firstPage=${page} ...${rest} />`}<//>`;
  if (!desk) return list;
  return html`
    <div class="beside">
      <div>${list}</div>
      <aside class="stack" aria-label="What it has learned"><${Glance} desk=${desk} /></aside>
    </div>
  `;
}
