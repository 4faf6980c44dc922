// Makes or edits a profile, beside a preview of what it would deliver.
import { call, get, nullIfMissing, post, profilePath, streamDocument } from "../common/api.js";
import { FormDialog } from "../common/dialog.js";
import { counted } from "../common/format.js";
import { useLoad, useSubmit } from "../common/load.js";
import { Button, Card, Empty, Loaded, Problem } from "../common/parts.js";
import { Reader } from "../common/reader.js";
import { go, link } from "../common/route.js";
import { toast } from "../common/toasts.js";
import { html, useState } from "../vendor/preact.js";
import { ProfileFields } from "./profile-fields.js";
import { Stories, Story } from "./story.js";

const PREVIEWED = 30;
let draft;

/** Opens the editor on a new profile, perhaps partly filled in. */
export function startProfile(given) {
  draft = given;
  go("inbox", { tab: "edit" });
}

function Preview({ profile }) {
  const [reading, open] = useState();
  const { id, ...wanted } = profile;
  const described = wanted.keywords?.length || wanted.examples?.length || wanted.always?.length;
  const ask = () =>
    described &&
    post("api/preview", { ...wanted, id }).then(({ items }) =>
      items.filter((one) => one.relevant && !one.duplicate_of),
    );
  const preview = useLoad(ask, [JSON.stringify(wanted)], { delay: 250 });
  const found = preview.data || [];
  const note = preview.busy
    ? "Updating…"
    : described && !preview.error && `${counted(found.length, "document")} from recent traffic`;
  const advice = described
    ? ["No recent document matches", "Try broader keywords, or add an example. You can also save it and wait."]
    : ["Describe what you want", "As you type, this shows what the profile would have delivered."];
  return html`
    <${Card} title="Preview" note=${note}>
      ${
        preview.error
          ? html`<div class="inside"><${Problem} error=${preview.error} /></div>`
          : html`
              <${Stories} items=${found.slice(-PREVIEWED).reverse()}>
                ${(item) => html`<${Story} item=${{ ...item, backfill: false }} desk=${{ open }} />`}
              <//>
              ${!found.length && html`<${Empty} icon="Search" title=${advice[0]}><p>${advice[1]}</p><//>`}
            `
      }
      ${reading && html`<${Reader} item=${reading} fetchText=${streamDocument} close=${() => open()} />`}
    <//>
  `;
}

function Form({ saved, start }) {
  const [profile, setProfile] = useState(start);
  const [deleting, setDeleting] = useState(false);
  const { submit, busy, error } = useSubmit(async () => {
    const id = saved ?? profile.id.trim();
    if (!saved && (await get(profilePath(id)).catch(nullIfMissing)))
      throw new Error(`A profile named “${id}” exists already.`);
    await call("PUT", profilePath(id), { ...profile, id });
    toast("Profile saved");
    go("inbox", { profile: id });
  });
  async function remove() {
    await call("DELETE", profilePath(saved));
    toast("Profile deleted");
    go("inbox");
  }
  return html`
    <div class="halves">
      <form class="card editor stack" onSubmit=${submit}>
        <${ProfileFields}
          profile=${profile}
          named=${saved}
          change=${(fields) => setProfile((before) => ({ ...before, ...fields }))}
        />
        <${Problem} error=${error} />
        <div class="row">
          <button class="primary" disabled=${busy}>Save profile</button>
          <a class="button" href=${link("inbox", { profile: saved })}>Cancel</a>
          <span class="grow" />
          ${saved && html`<${Button} class="danger" icon="Trash2" onClick=${() => setDeleting(true)}>Delete<//>`}
        </div>
      </form>
      <${Preview} profile=${{ ...profile, id: saved }} />
      ${deleting && html`
        <${FormDialog}
          danger
          title="Delete “${saved}”?"
          verb="Delete profile"
          action=${remove}
          close=${() => setDeleting(false)}
        >
          <p>Its feedback and all that it has learned go with it. This cannot be undone.</p>
        <//>
      `}
    </div>
  `;
}

export function Editor({ id }) {
  const start = useLoad(
    async () => (id ? { ...(await get(profilePath(id))), backfill: false } : { backfill: true, ...draft }),
    [],
  );
  return html`
    <div class="page stack">
      <h1>${id ? `Edit ${id}` : "New profile"}</h1>
      <${Loaded} from=${start}>
        ${(profile) => html`<${Form} saved=${id} start=${profile} />`}
      <//>
    </div>
  `;
}
