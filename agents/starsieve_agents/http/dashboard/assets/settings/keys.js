// Who may use the server.
import { post } from "../common/api.js";
import { FormDialog } from "../common/dialog.js";
import { moment } from "../common/format.js";
import { Button, Field } from "../common/parts.js";
import { html } from "../vendor/preact.js";
import { Listing, Remove, Secret, Thing, useDialog, useListing } from "./listing.js";

const ROLES = {
  member: "Member: keeps their own profiles",
  viewer: "Viewer: reads, and changes nothing",
  producer: "Producer: only sends documents",
  metrics: "Metrics: only reads the metrics",
  admin: "Admin: may do everything",
};
const KINDS = { person: "single sign-on" };

function AddKey({ made, close }) {
  const add = async (form) => made(await post("api/keys", { name: form.get("name").trim(), role: form.get("role") }));
  return html`
    <${FormDialog} title="Add a key" verb="Add" action=${add} close=${close}>
      <${Field} label="Name" hint="Of the person or the program that will use it."><input name="name" required /><//>
      <${Field} label="Role">
        <select name="role">
          ${Object.entries(ROLES).map(([role, text]) => html`<option value=${role}>${text}</option>`)}
        </select>
      <//>
    <//>
  `;
}

export function Keys() {
  const keys = useListing("api/keys");
  const [dialog, show] = useDialog();
  function made({ name, key, note }) {
    keys.reload();
    show(Secret, { title: `The key of ${name}`, value: key, note });
  }
  const row = ({ name, role, kind, added }) => html`
    <${Thing} key=${kind + name} name=${name} facts=${[role, KINDS[kind], `added ${moment(added)}`]}>
      <${Remove}
        name=${name}
        verb="Revoke"
        path="api/keys/${encodeURIComponent(name)}"
        consequence="Its sessions end at once. What it owns stays."
        changed=${keys.reload}
      />
    <//>
  `;
  return html`
    <div class="heading">
      <p class="grow">A key lets one person or program in, with a role that says what they may do.</p>
      <${Button} icon="Plus" onClick=${() => show(AddKey, { made })}>Add a key<//>
    </div>
    <${Listing} from=${keys} icon="KeyRound" none="No keys yet">${row}<//>
    ${dialog}
  `;
}
