// Search over what was delivered, or over all recent documents.
import { get, highlights, withQuery } from "../common/api.js";
import { counted } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { Button, Card, Empty, Field, Icon, Loaded } from "../common/parts.js";
import { QueryBox } from "../common/query-box.js";
import { go } from "../common/route.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { JudgeFor } from "./judge-for.js";
import { Stories, Story, useStoryKeys } from "./story.js";

const PAGE = 50;
const MOST = 1000;

async function find(recent, criteria, limit) {
  const { q } = criteria;
  const asking = recent ? get("api/recent", { q, limit }) : get("api/decisions", { ...criteria, limit });
  const { items, next } = await asking;
  const found = items.filter(({ relevant }) => relevant !== false);
  const passages = found.map(({ title, snippet }) => ({ title: title ?? "", text: snippet }));
  const marks = await highlights(q, passages);
  const more = limit < MOST && Boolean(recent ? items.length === limit : next);
  return { more, items: found.map((item, index) => ({ ...item, query: q, marks: marks[index] })) };
}

function Results({ recent, criteria, taught, deskOf, showing }) {
  const [limit, setLimit] = useState(PAGE);
  const found = useLoad(() => find(recent, criteria, limit), [limit]);
  const profileOf = (item) => item.profile_id ?? taught;
  useEffect(() => void showing?.(found.data?.items.map(profileOf).filter(Boolean) ?? []), [found.data, taught]);
  useStoryKeys();
  const show = ({ items, more }) => html`
    <${Card} title="Results" note="${more ? "The latest " : ""}${counted(items.length, "story", "stories")}">
      <${Stories} items=${items}>
        ${(item) => html`<${Story} item=${item} desk=${deskOf(profileOf(item))} />`}
      <//>
      ${!items.length && html`
        <${Empty} icon="Search" title="Nothing matches">
          <p>Try fewer words${recent ? "" : ", or search all recent documents"}.</p>
        <//>
      `}
      ${more && html`<${Button} class="more" onClick=${() => setLimit(Math.min(MOST, 2 * limit))}>Show more<//>`}
    <//>
  `;
  return html`<${Loaded} from=${found}>${show}<//>`;
}

export function Search({ query, place, deskOf, showing }) {
  const { q, since, until, among } = query;
  const [typed, setTyped] = useState(q ?? "");
  const [taught, setTaught] = useState(place.profile);
  const [asked, setAsked] = useState(0);
  useEffect(() => setTyped(q ?? ""), [q]);
  const recent = among === "recent";
  const criteria = { profile: place.profile, q, since, until };
  const ask = (change) => go("inbox", { ...query, q: typed || null, ...change });
  const choose = ({ target }) => ask({ [target.name]: target.value || null });
  function submit(event) {
    event.preventDefault();
    if (typed === (q ?? "")) setAsked(asked + 1);
    ask();
  }
  return html`
    <form class="card editor stack" role="search" onSubmit=${submit}>
      <${QueryBox}
        oneLine
        label="Search for"
        value=${typed}
        change=${setTyped}
        hint=${'Words, or a query such as `(wheat OR corn) NOT "futures market"`.'}
      />
      <div class="row filters">
        <${Field} label="Among">
          <select name="among" value=${among ?? ""} onChange=${choose}>
            <option value="">Deliveries</option>
            <option value="recent">All recent documents</option>
          </select>
        <//>
        ${recent && !place.profile && html`<${JudgeFor} chosen=${taught} choose=${setTaught} />`}
        ${!recent && html`
          <${Field} label="From"><input type="date" name="since" defaultValue=${since} onChange=${choose} /><//>
          <${Field} label="Until"><input type="date" name="until" defaultValue=${until} onChange=${choose} /><//>
        `}
        <button class="primary">Search</button>
        ${!recent && html`
          <a class="button" download href=${withQuery("api/decisions", { ...criteria, format: "csv" })}>
            <${Icon} name="Download" />
            Export CSV
          </a>
        `}
      </div>
    </form>
    <${Results} key=${JSON.stringify([criteria, recent, asked])} ...${{ recent, criteria, taught, deskOf, showing }} />
  `;
}
