// The Operations page: the whole system, whichever process answers.
import { get } from "../common/api.js";
import { Bars, LineChart } from "../common/charts.js";
import { compact, counted, duration, number, percent, timeOfDay } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { isAdmin } from "../common/me.js";
import { Card, Loaded } from "../common/parts.js";
import { link } from "../common/route.js";
import { html } from "../vendor/preact.js";
import { DeadLetters } from "./dead-letters.js";
import { Troubles } from "./troubles.js";

function Tiles({ now }) {
  const tiles = [
    ["Throughput", compact(now.documents_per_second), "documents a second"],
    ["Decisions", compact(now.decisions_per_second), "a second"],
    ["Lag", number(now.input_lag), `unread; ${number(now.journal_lag)} in the journal`],
    ["Latency", duration(now.latency_p50), `median; ${duration(now.latency_p99)} at p99`],
    ["Profiles", number(now.profiles), `on ${counted(now.processes.length, "process", "processes")}`],
    ["Dead letters", number(now.dead_letters), "records refused"],
  ];
  return html`
    <dl class="tiles">
      ${tiles.map(([name, value, unit]) => html`
        <div class="card">
          <dt>${name}</dt>
          <dd class="value number">${value}</dd>
          <dd class="hint">${unit}</dd>
        </div>
      `)}
    </dl>
  `;
}

function Throughput({ seconds }) {
  const series = [
    { name: "Documents", tone: "accent", values: seconds.map((one) => one.documents) },
    { name: "Decisions", tone: "good", values: seconds.map((one) => one.decisions) },
  ];
  return html`
    <${Card} title="Throughput" note="Each second">
      <div class="inside">
        <${LineChart}
          label="Documents and decisions each second"
          height=${170}
          xs=${seconds.map((one) => one.time)}
          series=${series}
          formatX=${timeOfDay}
          formatY=${compact}
        />
      </div>
    <//>
  `;
}

function Funnel({ funnel: { documents, repeats, candidates, deliveries } }) {
  const stages = { Documents: documents, Scored: candidates, Delivered: deliveries };
  const rows = Object.entries(stages).map(([name, size]) => ({
    name,
    size,
    text: number(size),
    tone: name === "Delivered" ? "good" : "accent",
  }));
  return html`
    <${Card} class="funnel" title="Funnel" note="Since the processes started">
      <div class="inside">
        <${Bars} rows=${rows} />
        <p class="hint">
          The last two count a document once for each profile.
          ${repeats > 0 && ` ${counted(repeats, "document")} came twice.`}
          ${candidates > 0 && ` ${percent(deliveries / candidates)} of what was close enough to score was delivered.`}
        </p>
      </div>
    <//>
  `;
}

/** The first `named` columns hold names, and the others numbers. */
function Table({ title, note, headings, named, rows }) {
  const kind = (column) => column >= named && "number";
  return html`
    <${Card} title=${title} note=${note}>
      <div class="table" tabindex="0">
        <table>
          <thead>
            <tr>
              ${headings.map((heading, column) => html`<th class=${kind(column)}>${heading}</th>`)}
            </tr>
          </thead>
          <tbody>
            ${rows.map((row) => html`
              <tr>
                ${row.map((cell, column) => html`<td class=${kind(column)}>${cell}</td>`)}
              </tr>
            `)}
          </tbody>
        </table>
        ${!rows.length && html`<p class="empty hint">None yet.</p>`}
      </div>
    <//>
  `;
}

function Shards({ now }) {
  const age = (time) => (time == null ? "none yet" : duration(Math.max(0, now.time - time)));
  const rows = now.processes
    .flatMap(({ name, shards }) =>
      shards.map((one) => [one.shard, name, number(one.profiles), number(one.position), age(one.snapshot_time)]),
    )
    .sort(([a], [b]) => a - b);
  return html`
    <${Table}
      title="Shards"
      named=${2}
      headings=${["Shard", "Owner", "Profiles", "Position", "Snapshot age"]}
      rows=${rows}
    />
  `;
}

function Costliest({ profiles }) {
  const rows = profiles.map(({ id, candidates, deliveries, vertices }) => [
    html`<a href=${link("inbox", { profile: id })}>${id}</a>`,
    ...[candidates, deliveries, vertices].map(number),
  ]);
  return html`
    <${Table}
      title="Costliest profiles"
      note="By the documents that they score"
      named=${1}
      headings=${["Profile", "Scored", "Delivered", "Graph size"]}
      rows=${rows}
    />
  `;
}

export function Operations() {
  const figures = useLoad(() => get("api/operations"), [], { every: 2000 });
  // Figures from before a failure would look like health.
  const fresh = figures.error ? { ...figures, data: undefined } : figures;
  return html`
    <div class="page stack">
      <h1>Operations</h1>
      <${Loaded} from=${fresh}>
        ${(now) => html`
          <${Tiles} now=${now} />
          <${Troubles} expired=${now.input_expired} />
          <div class="panels">
            <${Throughput} seconds=${now.throughput} />
            <${Funnel} funnel=${now.funnel} />
            <${Shards} now=${now} />
            <${Costliest} profiles=${now.costliest} />
          </div>
          ${isAdmin() && html`<${DeadLetters} count=${now.dead_letters} />`}
        `}
      <//>
    </div>
  `;
}
