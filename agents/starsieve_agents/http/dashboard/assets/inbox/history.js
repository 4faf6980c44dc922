// The judgements that a profile has been given.
import { counted } from "../common/format.js";
import { Button, Card, Empty } from "../common/parts.js";
import { html, useRef, useState } from "../vendor/preact.js";
import { Stories, Story, useStoryKeys } from "./story.js";

const PAGE = 100;

export function History({ desk }) {
  const [limit, setLimit] = useState(PAGE);
  // A row keeps its place when it is judged again or taken back.
  const rows = useRef(new Map()).current;
  for (const judgement of desk.report.judgements) rows.set(String(judgement.doc_id), judgement);
  useStoryKeys();
  function showOlder() {
    [...document.querySelectorAll(".story")].at(-1).focus({ preventScroll: true }); // the button may go
    setLimit(limit + PAGE);
  }
  if (!rows.size) {
    return html`
      <div class="card">
        <${Empty} icon="ThumbsUp" title="No judgements yet">
          <p>Press a thumb on a delivery, or <kbd>y</kbd> and <kbd>n</kbd>. You can change your mind here.</p>
          <p>Answers that you gave in the editor are among the profile's examples.</p>
        <//>
      </div>
    `;
  }
  return html`
    <${Card} title="Feedback history" note=${counted(desk.report.judgements.length, "judgement")}>
      <${Stories} items=${[...rows.values()].reverse().slice(0, limit)}>
        ${(item) => html`
          <${Story} item=${item} desk=${desk}>
            <span>${item.delivered ? "Delivered" : "Not delivered"}${item.by && `, judged by ${item.by}`}</span>
          <//>
        `}
      <//>
      ${rows.size > limit && html`<${Button} class="more" onClick=${showOlder}>Show older<//>`}
    <//>
  `;
}
