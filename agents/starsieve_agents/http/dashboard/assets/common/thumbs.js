// The two buttons that judge. A `desk` has `verdict(id)`, `saving(id)` and, for one who may, `judge(ids, relevant)`.
import { createContext, html } from "../vendor/preact.js";
import { IconButton, classes } from "./parts.js";

/** The desk of the profile that is open, for a story that is shown by a part that knows of none. */
export const OpenDesk = createContext();

export function Thumbs({ desk, ids }) {
  if (!desk?.judge) return null;
  const whole = ids.length > 1;
  const thumb = (relevant, name, icon, label) => html`
    <${IconButton}
      class=${name}
      icon=${icon}
      label=${whole ? `All ${label.toLowerCase()}` : label}
      aria-pressed=${ids.every((id) => desk.verdict(id) === relevant)}
      onClick=${() => desk.judge(ids, relevant)}
    />
  `;
  const saving = ids.some((id) => desk.saving?.(id));
  return html`
    <div class=${classes({ thumbs: true, whole })} aria-busy=${saving} title=${saving ? "Not saved yet" : null}>
      ${thumb(true, "up", "ThumbsUp", "Relevant")}${thumb(false, "down", "ThumbsDown", "Not relevant")}
    </div>
  `;
}
