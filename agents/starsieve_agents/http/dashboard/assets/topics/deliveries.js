// A profile's latest deliveries, by topic.
import { useLoad } from "../common/load.js";
import { Empty, Loaded } from "../common/parts.js";
import { pageOfDeliveries } from "../inbox/live.js";
import { html, useState } from "../vendor/preact.js";
import { decisionSource } from "./sources.js";
import { TopicViews } from "./views.js";

const LATEST = 1000;

export function DeliveryTopics({ desk }) {
  // The path stays out of the address: later deliveries would give it another meaning.
  const [at, moveTo] = useState(null);
  const latest = () => pageOfDeliveries(desk.id, null, LATEST);
  const found = useLoad(async () => decisionSource(desk.id, (await latest()).shown), []);
  const empty = html`
    <div class="card">
      <${Empty} icon="Library" title="No deliveries to organise">
        <p>Their topics appear here once there are some.</p>
      <//>
    </div>
  `;
  return html`
    <${Loaded} from=${found}>
      ${(source) => html`<${TopicViews} ...${{ source, at, moveTo, empty }} />`}
    <//>
  `;
}
