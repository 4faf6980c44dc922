// Records that were refused, with their causes.
import { get, post } from "../common/api.js";
import { counted, moment } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { Button, Card, Icon, IconButton, Loaded, Message } from "../common/parts.js";
import { reporting, toast } from "../common/toasts.js";
import { html, useState } from "../vendor/preact.js";

const PAGE = 20;

function Letter({ letter: { id, cause, time, kind, source, size, start }, reload }) {
  const path = `api/dead-letters/${encodeURIComponent(id)}`;
  const place = source && `${source.topic}, partition ${source.partition}, offset ${source.offset}`;
  async function replay() {
    await post(`${path}/replay`);
    toast("The record was taken in");
    reload();
  }
  return html`
    <li class="letter">
      <div class="grow">
        <strong><${Message} text=${cause} /></strong>
        <span class="hint">${[kind, moment(time), place, counted(size, "byte")].filter(Boolean).join(" · ")}</span>
        ${start && html`<code class="clip">${start}</code>`}
      </div>
      <a class="button" href=${path} download="record-${id}">
        <${Icon} name="Download" />
        Record
      </a>
      <${Button} icon="RefreshCw" onClick=${reporting(replay)}>Replay<//>
    </li>
  `;
}

export function DeadLetters({ count }) {
  const [cursors, setCursors] = useState([]);
  const before = cursors.at(-1);
  const page = useLoad(() => get("api/dead-letters", { limit: PAGE, before }), [count, before]);
  const next = page.data?.next;
  const paging =
    (next || before) &&
    html`
      <${IconButton}
        icon="ChevronLeft"
        label="Newer dead letters"
        disabled=${!before}
        onClick=${() => setCursors(cursors.slice(0, -1))}
      />
      <${IconButton}
        icon="ChevronRight"
        label="Older dead letters"
        disabled=${!next}
        onClick=${() => setCursors([...cursors, next])}
      />
    `;
  return html`
    <${Card} title="Dead letters" note=${paging}>
      <${Loaded} from=${page}>
        ${({ items }) =>
          items.length
            ? html`
                <ul>
                  ${items.map((letter) => html`<${Letter} key=${letter.id} letter=${letter} reload=${page.reload} />`)}
                </ul>
              `
            : html`<p class="inside hint">None. A record that cannot be used is listed here, with the cause.</p>`}
      <//>
    <//>
  `;
}
