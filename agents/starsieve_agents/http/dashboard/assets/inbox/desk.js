// One profile, or all of them, with their tabs.
import { get, nullIfMissing, profilePath, streamDocument } from "../common/api.js";
import { useLoad } from "../common/load.js";
import { mayChange, mayWrite } from "../common/me.js";
import { Empty, Icon, Loaded, Problem, Tabs } from "../common/parts.js";
import { Reader } from "../common/reader.js";
import { link } from "../common/route.js";
import { OpenDesk } from "../common/thumbs.js";
import { DeliveryTopics } from "../topics/deliveries.js";
import { html, useMemo, useState } from "../vendor/preact.js";
import { Deliveries } from "./deliveries.js";
import { History } from "./history.js";
import { POLL_MS, standingsOf, useEdition, useJudging } from "./judging.js";
import { Learned } from "./learned.js";
import { NearMisses } from "./near-misses.js";
import { Search } from "./search.js";

const SHARED_TABS = { deliveries: ["Deliveries", Deliveries], search: ["Search", Search] };
const TABS = {
  ...SHARED_TABS,
  near: ["Near misses", NearMisses],
  history: ["History", History],
  topics: ["Topics", DeliveryTopics],
  learned: ["Learned", Learned],
};

/** A tab gets `deskOf(profile)`, and tells `showing(ids)` whose stories it lists. With one profile it gets `desk`. */
function Views({ tabs, place, query, standings, showing, report }) {
  const tab = Object.hasOwn(tabs, query.tab) ? query.tab : "deliveries";
  const [, Tab] = tabs[tab];
  const judgingOf = useJudging(standings);
  const edition = useEdition(standings.data);
  const [reading, setReading] = useState();
  const titles = useMemo(
    () => report && new Map([...report.judgements, ...report.vertices].map((one) => [String(one.doc_id), one.title])),
    [report],
  );
  const deskOf = (id) => ({ ...judgingOf(id), report, titles, open: (item) => setReading({ item, id }) });
  const close = () => setReading();
  const desk = place.profile && deskOf(place.profile);
  return html`
    <${Tabs} label="Views" tabs=${tabs} current=${tab} to=${(name) => link("inbox", { ...place, tab: name })} />
    <${OpenDesk.Provider} value=${desk}><${Tab} key=${edition} ...${{ query, place, desk, deskOf, showing }} /><//>
    ${reading && html`
      <${Reader} item=${reading.item} desk=${deskOf(reading.id)} fetchText=${streamDocument} close=${close} />
    `}
  `;
}

function Heading({ title, about, children }) {
  return html`
    <header class="heading">
      <a class="button quiet narrow-only" href=${link("inbox")} aria-label="List of profiles">
        <${Icon} name="ArrowLeft" />
      </a>
      <div class="grow">
        <h1 class="clip">${title}</h1>
        <p class="hint clip">${about}</p>
      </div>
      ${children}
    </header>
  `;
}

function Action({ icon, label, href }) {
  return html`
    <a class="button" href=${href} aria-label=${label}>
      <${Icon} name=${icon} />
      <span class="wide-only">${label}</span>
    </a>
  `;
}

export function Desk({ id, query }) {
  const load = () => Promise.all([get(`${profilePath(id)}/report`).catch(nullIfMissing), standingsOf([id])]);
  const loaded = useLoad(load, [id], { every: POLL_MS });
  function show([report, data]) {
    if (!report || !data[id]) {
      return html`
        <${Empty} icon="Search" title="There is no such profile">
          <p>It may have been deleted. <a href=${link("inbox")}>See all profiles</a>.</p>
        <//>
      `;
    }
    const { summary } = report;
    return html`
      <${Heading} title=${id} about=${summary.keywords || summary.query}>
        ${mayWrite() && html`
          <${Action} icon="Send" label="Send to…" href=${link("settings", { tab: "destinations", add: id })} />
        `}
        ${mayChange(summary) && html`
          <${Action} icon="Pencil" label="Edit" href=${link("inbox", { profile: id, tab: "edit" })} />
        `}
      <//>
      <${Views} tabs=${TABS} place=${{ profile: id }} standings=${{ ...loaded, data }} ...${{ query, report }} />
    `;
  }
  return html`<div class="page stack"><${Loaded} from=${loaded}>${show}<//></div>`;
}

export function AllDesks({ query }) {
  const [listed, setListed] = useState("[]");
  const standings = useLoad(() => standingsOf(JSON.parse(listed)), [listed], { every: POLL_MS });
  const showing = (ids) => setListed(JSON.stringify([...new Set(ids)].sort()));
  return html`
    <div class="page stack column">
      <${Heading} title="All profiles" about="Everything that was delivered, newest first" />
      <${Problem} error=${standings.error} retry=${standings.reload} />
      <${Views} tabs=${SHARED_TABS} place=${{ all: 1 }} ...${{ query, standings, showing }} />
    </div>
  `;
}
