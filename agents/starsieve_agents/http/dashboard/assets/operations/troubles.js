// What needs an operator: input that was lost, and sources and destinations that fail.
import { counted } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { Card, Problem } from "../common/parts.js";
import { Destination } from "../settings/destinations.js";
import { everyItem } from "../settings/listing.js";
import { Source } from "../settings/sources.js";
import { html } from "../vendor/preact.js";

const LISTED = 20;

function Failing({ title, path, children: row }) {
  const all = useLoad(() => everyItem(path), [], { every: 10_000 });
  const failing = all.data?.filter(({ failures, expired }) => failures > 0 || expired) ?? [];
  if (!failing.length) return null;
  return html`
    <${Card} title=${title} note="${failing.length} of ${all.data.length}">
      <ul>${failing.slice(0, LISTED).map((one) => row(one, all.reload))}</ul>
    <//>
  `;
}

export function Troubles({ expired }) {
  const message = `${counted(expired, "input record")} expired unread. Send them again, and lengthen retention.`;
  return html`
    <${Problem} error=${expired > 0 && { message }} />
    <${Failing} title="Failing sources" path="api/sources">
      ${(source, changed) => html`<${Source} key=${source.id} ...${{ source, changed }} />`}
    <//>
    <${Failing} title="Failing destinations" path="api/destinations">
      ${(destination, changed) => html`<${Destination} key=${destination.id} ...${{ destination, changed }} />`}
    <//>
  `;
}
