// One profile, with its tabs.
import { get, nullIfMissing, profilePath, streamDocument } from "../common/api.js";
import { useKeys } from "../common/keys.js";
import { useLoad } from "../common/load.js";
import { Empty, Icon, Loaded } from "../common/parts.js";
import { Reader } from "../common/reader.js";
import { link } from "../common/route.js";
import { DeliveryTopics } from "../topics/deliveries.js";
import { html, useMemo, useState } from "../vendor/preact.js";
import { Deliveries } from "./deliveries.js";
import { History } from "./history.js";
import { useJudging } from "./judging.js";
import { Learned } from "./learned.js";
import { NearMisses } from "./near-misses.js";

const TABS = {
  deliveries: ["Deliveries", Deliveries],
  near: ["Near misses", NearMisses],
  history: ["History", History],
  topics: ["Topics", DeliveryTopics],
  learned: ["Learned", Learned],
};

function Tabs({ id, query, report, reload }) {
  const tab = Object.hasOwn(TABS, query.tab) ? query.tab : "deliveries";
  const [, Tab] = TABS[tab];
  const judging = useJudging(id, report, reload);
  const [reading, open] = useState();
  const titles = useMemo(
    () => new Map([...report.judgements, ...report.vertices].map((one) => [String(one.doc_id), one.title])),
    [report],
  );
  useKeys({ u: judging.undo });
  return html`
    <header class="heading">
      <a class="button quiet narrow-only" href=${link("inbox")} aria-label="All profiles">
        <${Icon} name="ArrowLeft" />
      </a>
      <div class="grow">
        <h1 class="clip">${id}</h1>
        <p class="hint clip">${report.summary.keywords}</p>
      </div>
      <a class="button" href=${link("inbox", { profile: id, tab: "edit" })}>
        <${Icon} name="Pencil" />
        Edit
      </a>
    </header>
    <nav class="tabs" aria-label="Views of the profile">
      ${Object.entries(TABS).map(([name, [label]]) => html`
        <a href=${link("inbox", { profile: id, tab: name })} aria-current=${name === tab && "page"}>${label}</a>
      `)}
    </nav>
    <${Tab} query=${query} desk=${{ id, report, titles, open, ...judging }} />
    ${reading && html`<${Reader} item=${reading} fetchText=${streamDocument} close=${() => open()} />`}
  `;
}

export function Desk({ id, query }) {
  const report = useLoad(() => get(`${profilePath(id)}/report`).catch(nullIfMissing), [id], { every: 5000 });
  const missing = html`
    <${Empty} icon="Search" title="There is no such profile">
      <p>It may have been deleted. <a href=${link("inbox")}>See all profiles</a>.</p>
    <//>
  `;
  return html`
    <div class="page stack">
      <${Loaded} from=${report}>
        ${(data) =>
          data
            ? html`<${Tabs} id=${id} query=${query} report=${data} reload=${report.reload} />`
            : missing}
      <//>
    </div>
  `;
}
