// Chooses the profile that thumbs teach, where documents are shown that belong to none.
import { get } from "../common/api.js";
import { useLoad } from "../common/load.js";
import { mayWrite } from "../common/me.js";
import { Field } from "../common/parts.js";
import { html, useEffect } from "../vendor/preact.js";

const MOST = 1000;

export function JudgeFor({ chosen, choose }) {
  const profiles = useLoad(() => get("api/profiles", { limit: MOST }), []);
  const ids = profiles.data?.items.map(({ id }) => id) ?? [];
  useEffect(() => void (chosen || choose(ids[0])), [ids[0]]);
  if (!ids.length || !mayWrite()) return null;
  return html`
    <${Field} label="Thumbs teach">
      <select value=${chosen} onChange=${({ target }) => choose(target.value)}>
        ${ids.map((id) => html`<option value=${id}>${id}</option>`)}
      </select>
    <//>
  `;
}
