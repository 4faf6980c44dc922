// What was nearly delivered, what is worth judging, and why a document was turned down.
import { get, post, profilePath } from "../common/api.js";
import { counted } from "../common/format.js";
import { useLoad, useSubmit } from "../common/load.js";
import { Card, Empty, Field, IconButton, Loaded, Message, Problem } from "../common/parts.js";
import { html, useState } from "../vendor/preact.js";
import { Stories, Story, useStoryKeys } from "./story.js";

function WhyNot({ id }) {
  const [verdict, setVerdict] = useState();
  const { submit, busy, error } = useSubmit(async (form) => {
    const given = form.get("document").trim();
    const ask = (question) => post(`${profilePath(id)}/why-not`, question);
    setVerdict();
    setVerdict(await ask(form.get("kind") === "id" ? { doc_id: given } : { document: { text: given } }));
  });
  return html`
    <${Card} title="Why not?">
      <form class="inside stack" onSubmit=${submit}>
        <${Field} label="Document" hint="Paste its text, or give the id of a recent one.">
          <textarea name="document" rows="3" required />
        <//>
        <div class="row">
          <select name="kind" aria-label="What is given">
            <option value="text">Its text</option>
            <option value="id">Its id</option>
          </select>
          <button disabled=${busy}>Explain</button>
        </div>
        <${Problem} error=${error} />
        ${verdict && html`
          <p role="status">
            <span class="badge ${verdict.stage === "delivered" ? "good" : "bad"}">${verdict.stage}</span>
            ${" "}
            <${Message} text=${verdict.explanation} />
          </p>
        `}
      </form>
    <//>
  `;
}

export function NearMisses({ desk }) {
  const base = profilePath(desk.id);
  // Loaded once, so that a judged row stays where it is.
  const found = useLoad(() => Promise.all([get(`${base}/near-misses`, { limit: 30 }), get(`${base}/questions`)]), []);
  useStoryKeys();
  const refresh = html`<${IconButton} icon="RefreshCw" label="Refresh" onClick=${found.reload} />`;
  return html`
    <${Loaded} from=${found}>
      ${([misses, questions]) => html`
        <div class="halves">
          <${Card} title="Nearly delivered" note=${refresh}>
            <${Stories} items=${misses.items}>
              ${(item) => html`<${Story} item=${item} desk=${desk} />`}
            <//>
            ${!misses.items.length && html`
              <${Empty} icon="Search" title="No near misses">
                <p>Documents that come close, but are turned down, gather here.</p>
              <//>
            `}
          <//>
          <div class="stack">
            ${questions.items.length > 0 && html`
              <${Card} title="Worth judging" note="One press judges the whole star">
                <${Stories} items=${questions.items}>
                  ${(item) => html`
                    <${Story}
                      item=${item}
                      desk=${desk}
                      press=${(relevant) => desk.judgeThroughCentre(item.doc_id, relevant)}
                    >
                      <span>A star of ${counted(item.star_size, "document")}</span>
                    <//>
                  `}
                <//>
              <//>
            `}
            <${WhyNot} id=${desk.id} />
          </div>
        </div>
      `}
    <//>
  `;
}
