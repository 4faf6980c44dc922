// The Clusters page: one window's topics, traced through the windows around it.
import { get } from "../common/api.js";
import { counted, moment } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { Button, Card, Empty, IconButton, Loaded } from "../common/parts.js";
import { go } from "../common/route.js";
import { OpenDesk } from "../common/thumbs.js";
import { JudgeFor } from "../inbox/judge-for.js";
import { POLL_MS, standingsOf, useJudging } from "../inbox/judging.js";
import { html, useMemo, useState } from "../vendor/preact.js";
import { windowSource } from "./sources.js";
import { Trace } from "./trace.js";
import { TopicViews } from "./views.js";

const TRACED = 12;

const span = ({ window_start, window_end, clusters }) =>
  `${moment(window_start)} to ${moment(window_end)} · ${counted(clusters.length, "cluster")}`;

function Window({ latest, query }) {
  const [selected, select] = useState(null);
  const [taught, setTaught] = useState();
  const deskOf = useJudging(useLoad(() => standingsOf(taught ? [taught] : []), [taught], { every: POLL_MS }));
  const shown = Number(query.window) || latest;
  const last = shown > latest - TRACED ? latest : shown + TRACED / 2;
  const traces = useLoad(() => get("api/traces", { last, limit: TRACED }), [last]);
  const source = useMemo(() => windowSource(shown), [shown]);
  const visit = (window, path) => go("clusters", { window, path });
  const current = traces.data?.find(({ window }) => window === shown);
  // The page follows the newest window only until the reader starts to look into one.
  const stay = () => query.window || visit(shown);
  return html`
    <header class="heading">
      <div class="grow">
        <h1>Window ${shown}</h1>
        <p class="hint">
          ${current ? span(current) : "\u00a0"}
        </p>
      </div>
      <${IconButton}
        icon="ChevronLeft"
        label="Earlier window"
        disabled=${shown <= 1}
        onClick=${() => visit(shown - 1)}
      />
      <${IconButton}
        icon="ChevronRight"
        label="Later window"
        disabled=${shown >= latest}
        onClick=${() => visit(shown + 1)}
      />
      ${
        query.window
          ? html`<${Button} onClick=${() => visit()}>Follow the latest<//>`
          : html`<span class="badge good">Following the latest</span>`
      }
    </header>
    <${Card} title="Topics across windows" note="Each band is one cluster. Click to trace it.">
      <div class="inside">
        <${Loaded} from=${traces}>
          ${(windows) => html`<${Trace} ...${{ windows, shown, selected, select, visit }} />`}
        <//>
      </div>
    <//>
    <div onClickCapture=${stay}>
      <${OpenDesk.Provider} value=${deskOf(taught)}>
        <${TopicViews}
          key=${shown}
          source=${source}
          at=${query.path}
          moveTo=${(path) => visit(shown, path)}
          tracing=${{ selected, select }}
          listTools=${html`<${JudgeFor} chosen=${taught} choose=${setTaught} />`}
          empty=${html`<p class="empty">This window has no such cluster.</p>`}
        />
      <//>
    </div>
  `;
}

function Filling() {
  const operations = useLoad(() => get("api/operations"), [], { every: 3000 });
  const sentence = ({ open_window: open }) =>
    open
      ? `The first window holds ${counted(open.pages, "page")}. It closes at ${moment(open.closes)}, or when it is full.`
      : "No page is waiting for a window.";
  return html`<${Loaded} from=${operations}>${(figures) => html`<p>${sentence(figures)}</p>`}<//>`;
}

export function Clusters({ query }) {
  const windows = useLoad(() => get("api/windows", { limit: 1 }), [], { every: 3000 });
  const none = html`
    <${Empty} icon="Waves" title="No window has been clustered yet">
      <${Filling} />
      <p>
        The stream is cut into windows, and each is clustered as it closes. <code>--window</code> sets their
        length, and <code>--no-clustering</code> turns this off.
      </p>
    <//>
  `;
  return html`
    <div class="page stack">
      <${Loaded} from=${windows}>
        ${({ items: [newest] }) =>
          newest
            ? html`<${Window} latest=${newest.window} query=${query} />`
            : none}
      <//>
    </div>
  `;
}
