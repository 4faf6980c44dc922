// What became of one document when it came, and apart from that, what would become of it now.
import { get, nullIfMissing, post, profilePath } from "../common/api.js";
import { percent } from "../common/format.js";
import { useSubmit } from "../common/load.js";
import { Card, Field, Message, Problem } from "../common/parts.js";
import { html, useState } from "../vendor/preact.js";
import { Story } from "./story.js";

const ID_CHARACTERS = 2048;
const SNIPPET = 200;

/** What is pasted is an id if a document has it, and otherwise a text. */
async function explain(profile, given) {
  const ask = (question) => post(`${profilePath(profile)}/why-not`, question);
  const mayBeId = given.length <= ID_CHARACTERS && !/^\.\.?$|\n/.test(given);
  const page = mayBeId && (await get(`api/documents/${encodeURIComponent(given)}`).catch(nullIfMissing));
  if (page) return { page, verdict: await ask({ doc_id: page.id }) };
  if (/^[!-~]+$/.test(given)) throw new Error("No document that is still held has this id. Paste its text instead.");
  return { verdict: await ask({ document: { text: given } }) };
}

function then({ was_delivered, score }, page) {
  if (was_delivered) return `It was delivered, with a ${percent(score)} chance of being relevant.`;
  if (was_delivered === false) return "It was not delivered.";
  return page ? "It came too long ago to tell." : "This is pasted text. Give a document's id to see what became of it.";
}

function now({ was_delivered, now, explanation }) {
  if (now == null) return "Too little of it is still held to tell.";
  if (now === "delivered") return "It would be delivered.";
  const cause = was_delivered ? "The profile has since been edited, or has learned more." : explanation;
  return `It would not be delivered. ${cause}`;
}

function Answer({ desk, page, verdict }) {
  const item = page && { doc_id: page.id, title: page.title, url: page.url, snippet: page.text?.slice(0, SNIPPET) };
  return html`
    ${item && html`<${Story} item=${item} desk=${desk} />`}
    <dl class="pairs">
      <dt>Then</dt>
      <dd>${then(verdict, page)}</dd>
      <dt>Now</dt>
      <dd><${Message} text=${now(verdict)} /></dd>
    </dl>
    ${verdict.similarity != null && html`
      <details>
        <summary>Details</summary>
        <p class="hint">
          Similarity ${verdict.similarity.toFixed(3)}, against a theta of ${verdict.theta.toFixed(3)}. Stage:
          ${" "}${verdict.now}.
        </p>
      </details>
    `}
  `;
}

export function WhyNot({ desk }) {
  const [answer, setAnswer] = useState();
  const { submit, busy, error } = useSubmit(async (form) => {
    setAnswer();
    setAnswer(await explain(desk.id, form.get("document").trim()));
  });
  return html`
    <${Card} title="Why not?">
      <form class="inside stack" onSubmit=${submit}>
        <${Field} label="Document" hint="Paste its id or its text.">
          <textarea name="document" rows="2" required />
        <//>
        <div class="row"><button disabled=${busy}>Explain</button></div>
        <${Problem} error=${error} />
      </form>
      ${answer && html`<div class="inside stack answer" role="status"><${Answer} desk=${desk} ...${answer} /></div>`}
    <//>
  `;
}
