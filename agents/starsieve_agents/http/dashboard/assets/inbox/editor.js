// Makes or edits a profile, beside a preview of what it would deliver.
import { exchange, profilePath } from "../common/api.js";
import { FormDialog } from "../common/dialog.js";
import { useLoad, useSubmit } from "../common/load.js";
import { Button, Loaded, Problem } from "../common/parts.js";
import { go, link } from "../common/route.js";
import { toast } from "../common/toasts.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";
import { Preview } from "./preview.js";
import { ProfileFields, inFormsWords } from "./profile-fields.js";

let suggested;

/** Opens the editor on a new profile, perhaps partly filled in. */
export function startProfile(given) {
  suggested = given;
  go("inbox", { tab: "edit" });
}

// A draft lasts as long as the browser's tab. It keeps the version that it began from.
const draftKey = (id) => `draft:${id ?? ""}`;
const discard = (id) => sessionStorage.removeItem(draftKey(id));

function keep(id, draft) {
  try {
    sessionStorage.setItem(draftKey(id), JSON.stringify(draft));
  } catch {
    toast("This draft is too large to keep. Save it before you leave.", { bad: true });
  }
}

async function begin(id) {
  const given = !id && suggested;
  suggested = null;
  const draft = !given && JSON.parse(sessionStorage.getItem(draftKey(id)));
  if (draft) return { ...draft, restored: true };
  if (!id) return { profile: { backfill: true, ...given } };
  const { answer, version } = await exchange("GET", profilePath(id));
  return { profile: { ...answer, backfill: false }, version };
}

/** The browser can point at a bad value only if its section is open. */
const reveal = ({ target }) => target.closest("details")?.setAttribute("open", "");

/** On a narrow screen it lies below the form. */
const showPreview = ({ target }) => target.closest("form").nextElementSibling.scrollIntoView();

function Form({ saved, start, restart }) {
  const { version } = start;
  const [profile, setProfile] = useState(start.profile);
  const [deleting, setDeleting] = useState(false);
  const change = (fields) =>
    setProfile((before) => ({ ...before, ...(fields instanceof Function ? fields(before) : fields) }));
  useLayoutEffect(() => void (profile !== start.profile && keep(saved, { profile, version })), [profile]);
  const headers = saved ? { "if-match": version } : { "if-none-match": "*" };
  function leave(message, id) {
    discard(saved);
    toast(message);
    go("inbox", { profile: id });
  }
  const { submit, busy, error } = useSubmit(async () => {
    const id = saved ?? profile.id.trim();
    if (/^\.\.?$/.test(id)) throw new Error(`“${id}” cannot be a name, because an address cannot hold it.`);
    await exchange("PUT", profilePath(id), { body: { ...profile, id }, headers });
    leave("Profile saved", id);
  });
  async function remove() {
    await exchange("DELETE", profilePath(saved), { headers });
    leave("Profile deleted");
  }
  return html`
    <div class="halves">
      <form class="card editor stack" onSubmit=${submit} onInvalidCapture=${reveal}>
        ${start.restored && html`
          <div class="notice row" role="status">
            <p class="grow">These changes of yours are not saved yet.</p>
            <${Button} onClick=${restart}>Discard them<//>
          </div>
        `}
        <${ProfileFields} profile=${profile} named=${saved} change=${change} />
        ${saved && html`
          <div><${Button} class="danger" icon="Trash2" onClick=${() => setDeleting(true)}>Delete<//></div>
        `}
        <div class="saving stack">
          <${Problem} error=${inFormsWords(error)} />
          <div class="row">
            <button class="primary" disabled=${busy}>${busy ? "Saving…" : "Save profile"}</button>
            ${saved && error?.status === 412 && html`<${Button} onClick=${restart}>Load the saved profile<//>`}
            <a class="button" href=${link("inbox", { profile: saved })} onClick=${() => discard(saved)}>Cancel</a>
            <span class="grow" />
            <${Button} class="to-preview" onClick=${showPreview}>Preview<//>
          </div>
        </div>
      </form>
      <${Preview} profile=${{ ...profile, id: saved }} change=${change} />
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
  const start = useLoad(() => begin(id), []);
  function restart() {
    discard(id);
    start.reload();
  }
  return html`
    <div class="page stack">
      <h1>${id ? `Edit ${id}` : "New profile"}</h1>
      <${Loaded} from=${start}>
        ${(draft) => html`<${Form} key=${start.asked} saved=${id} start=${draft} restart=${restart} />`}
      <//>
    </div>
  `;
}
