// The live list of what a profile delivers.
import { counted, number } from "../common/format.js";
import { useKeys } from "../common/keys.js";
import { useLoad } from "../common/load.js";
import { Button, Empty, Loaded } from "../common/parts.js";
import { link } from "../common/route.js";
import { reporting } from "../common/toasts.js";
import { html, useMemo, useRef, useState } from "../vendor/preact.js";
import { fold } from "./folding.js";
import { Glance } from "./learned.js";
import { pageOfDeliveries, useDeliveries } from "./live.js";
import { Story, Thumbs, useStoryKeys } from "./story.js";

const READING_MS = 15_000; // after a key or a touch, which unlike a pointer do not rest on the list

function Star({ lead, others, desk }) {
  const [unfolded, setUnfolded] = useState(false);
  const ids = [lead, ...others].map((decision) => decision.doc_id);
  const verdicts = new Set(ids.map(desk.verdict));
  const repeats = others.filter((decision) => decision.duplicate_of).length;
  const more = others.length - repeats;
  const label = [more && `${number(more)} more in this star`, repeats && counted(repeats, "repeat")]
    .filter(Boolean)
    .join(", ");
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
            ${label}
          <//>
          <span class="grow clip hint">
            ${!unfolded && more > 0 && html`<span class="wide-only">${others[0].title}</span>`}
          </span>
          <span class="hint">All ${number(ids.length)}</span>
          <${Thumbs}
            whole
            verdict=${verdicts.size === 1 ? [...verdicts][0] : null}
            press=${(relevant) => desk.judge(ids, relevant)}
          />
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

function Feed({ firstPage, desk }) {
  const feed = useRef();
  const touched = useRef(-Infinity);
  const touch = () => (touched.current = performance.now());
  const isReading = () =>
    !feed.current || // the timer may fire once more after the list has gone
    feed.current.querySelector(".stories:hover") ||
    feed.current.closest(".desk").scrollTop > 0 ||
    document.querySelector("dialog[open]") ||
    performance.now() - touched.current < READING_MS;
  const live = useDeliveries(desk.id, firstPage, isReading);
  const stars = useMemo(() => fold(live.shown), [live.shown]);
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
      <div class="arrivals" role="status">
        ${live.waiting > 0 && html`
          <${Button} class="primary" icon="ArrowUp" onClick=${showArrivals}>${number(live.waiting)} new<//>
        `}
        ${!live.connected && !live.waiting && html`<span class="badge bad">Connection lost. Trying again…</span>`}
      </div>
      <div class="card">
        ${stars.length > 0 && html`
          <ul class="stories">
            ${stars.map(({ key, ...star }) => html`<${Star} key=${key} ...${star} desk=${desk} />`)}
          </ul>
        `}
        ${
          !stars.length &&
          !live.next &&
          html`
            <${Empty} icon="Inbox" title="Nothing delivered yet">
              <p>
                Matching documents appear here as they arrive. Meanwhile, judging a few${" "}
                <a href=${link("inbox", { profile: desk.id, tab: "near" })}>near misses</a> teaches the profile.
              </p>
            <//>
          `
        }
      </div>
      ${live.next && html`<${Button} class="more" onClick=${reporting(live.showOlder)}>Show older<//>`}
    </section>
  `;
}

export function Deliveries({ desk }) {
  const first = useLoad(() => pageOfDeliveries(desk.id), []);
  return html`
    <div class="beside">
      <div>
        <${Loaded} from=${first}>
          ${(page) => html`<${Feed} firstPage=${page} desk=${desk} />`}
        <//>
      </div>
      <aside class="stack"><${Glance} desk=${desk} /></aside>
    </div>
  `;
}
