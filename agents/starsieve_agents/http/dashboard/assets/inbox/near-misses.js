// What was nearly delivered, and what is worth judging.
import { get, profilePath } from "../common/api.js";
import { useLoad } from "../common/load.js";
import { Button, Card, Empty, IconButton, Loaded } from "../common/parts.js";
import { html, useState } from "../vendor/preact.js";
import { Stories, Story, useStoryKeys } from "./story.js";
import { WhyNot } from "./why-not.js";

const PAGE = 50;
const MOST = 1000;

/** It is loaded only when asked, so that a judged row stays where it is. */
function Suggestions({ desk, route, title, page, none }) {
  const [limit, setLimit] = useState(page);
  const found = useLoad(() => get(`${profilePath(desk.id)}/${route}`, { limit }), [limit]);
  const show = ({ items }) => html`
    <${Stories} items=${items}>${(item) => html`<${Story} item=${item} desk=${desk} />`}<//>
    ${!items.length && html`<${Empty} icon="Search" title="None yet"><p>${none}</p><//>`}
    ${(found.busy || items.length === limit) && limit < MOST && html`
      <${Button} class="more" onClick=${() => setLimit(limit + page)}>Show more<//>
    `}
  `;
  return html`
    <${Card} title=${title} note=${html`<${IconButton} icon="RefreshCw" label="Refresh" onClick=${found.reload} />`}>
      <${Loaded} from=${found}>${show}<//>
    <//>
  `;
}

export function NearMisses({ desk }) {
  useStoryKeys();
  return html`
    <div class="halves">
      <${Suggestions}
        desk=${desk}
        route="near-misses"
        title="Nearly delivered"
        page=${PAGE}
        none="Documents that come close, but are turned down, gather here."
      />
      <div class="stack">
        <${WhyNot} desk=${desk} />
        <${Suggestions}
          desk=${desk}
          route="questions"
          title="Worth judging"
          page=${5}
          none="The documents whose judgement would teach the most appear here."
        />
      </div>
    </div>
  `;
}
