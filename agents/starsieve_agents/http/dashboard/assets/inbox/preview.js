// What the profile in the editor would deliver, and the questions that would sharpen it.
import { post, streamDocument } from "../common/api.js";
import { counted } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { Card, Empty, Message, Problem } from "../common/parts.js";
import { TYPING_MS } from "../common/query-box.js";
import { Reader } from "../common/reader.js";
import { reporting } from "../common/toasts.js";
import { html, useState } from "../vendor/preact.js";
import { inFormsWords } from "./profile-fields.js";
import { Stories, Story, useStoryKeys } from "./story.js";

const PREVIEWED = 30;
const QUESTIONS = 3;
const EXAMPLE_CHARACTERS = 20_000;
const LISTS = { examples: true, counter_examples: false };

/** Nothing is saved yet, so a thumb makes its document an example or a counter-example of the draft. */
function draftDesk(profile, change, open) {
  const isOf = (id) => (example) => String(example.id) === String(id);
  const verdict = (id) => LISTS[Object.keys(LISTS).find((name) => profile[name]?.some(isOf(id)))] ?? null;
  async function judge([id], pressed) {
    const relevant = verdict(id) === pressed ? null : pressed;
    const { title, text = "" } = await streamDocument({ id });
    const example = { id, title, text: text.slice(0, EXAMPLE_CHARACTERS).toWellFormed() };
    for (const [name, kind] of Object.entries(LISTS)) {
      const others = (before) => (before[name] ?? []).filter((one) => !isOf(id)(one));
      change((before) => ({ [name]: kind === relevant ? [...others(before), example] : others(before) }));
    }
  }
  return { verdict, judge: reporting(judge), open, query: profile.query };
}

export function Preview({ profile, change }) {
  const [reading, open] = useState();
  const { id, owner, shared_with, backfill, ...wanted } = profile;
  const described = ["keywords", "examples", "always", "query"].some((name) => wanted[name]?.length);
  const ask = () => (described ? post("api/preview", { ...wanted, id, emit: "candidates" }) : {});
  const preview = useLoad(ask, [JSON.stringify(wanted)], { delay: TYPING_MS });
  const desk = draftDesk(profile, change, open);
  useStoryKeys();

  const { items = [], notes = [] } = preview.data ?? {};
  const stories = items.filter((one) => !one.duplicate_of);
  const found = stories.filter((one) => one.relevant);
  const doubt = ({ score }) => Math.abs(score - 0.5);
  const questions = stories
    .filter((one) => one.reason !== "always" && desk.verdict(one.doc_id) === null)
    .sort((a, b) => doubt(a) - doubt(b))
    .slice(0, QUESTIONS);
  const list = (shown) => html`
    <${Stories} items=${shown}>
      ${(item) => html`<${Story} item=${{ ...item, backfill: false, novel: false }} desk=${desk} />`}
    <//>
  `;
  const count = described && !preview.error && `${counted(found.length, "recent document")} would be delivered`;
  const advice = described
    ? ["No recent document matches", "Try broader keywords, or add an example. You can also save it and wait."]
    : ["Describe what you want", "As you type, this shows what the profile would have delivered."];
  return html`
    <div class="stack" aria-busy=${preview.busy}>
      ${questions.length > 0 && html`
        <${Card} title="Do you want these?" note="Each answer sharpens the preview">${list(questions)}<//>
      `}
      <${Card} title="Preview" note=${preview.busy ? "Updating…" : count}>
        ${notes.map((note) => html`<p class="inside hint"><${Message} text=${note} /></p>`)}
        ${preview.error && html`<div class="inside"><${Problem} error=${inFormsWords(preview.error)} /></div>`}
        ${list(found.slice(-PREVIEWED).reverse())}
        ${!found.length && !preview.error && html`<${Empty} icon="Search" title=${advice[0]}><p>${advice[1]}</p><//>`}
      <//>
      ${reading && html`<${Reader} item=${reading} desk=${desk} fetchText=${streamDocument} close=${() => open()} />`}
    </div>
  `;
}
