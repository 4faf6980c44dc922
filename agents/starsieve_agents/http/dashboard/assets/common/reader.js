// The text of one document.
import { html, useContext, useLayoutEffect, useRef } from "../vendor/preact.js";
import { highlights } from "./api.js";
import { Dialog } from "./dialog.js";
import { counted, moment } from "./format.js";
import { useKeys } from "./keys.js";
import { useLoad } from "./load.js";
import { Loaded, Marked, SiteLink } from "./parts.js";
import { OpenDesk, Thumbs } from "./thumbs.js";

const MOST_CHARACTERS = 200_000;

/** Gives the story an entry in the browser's history, so that Back closes it. Returns the way to leave. */
function useBackToClose(close) {
  const leaving = useRef(false);
  useLayoutEffect(() => {
    history.pushState(null, "");
    addEventListener("popstate", close);
    return () => removeEventListener("popstate", close);
  }, []);
  return (event) => {
    event.preventDefault();
    if (!leaving.current) history.back();
    leaving.current = true;
  };
}

/** `item` has an id and a title, and perhaps the `terms` and `query` to mark. */
export function Reader({ item, desk: given, fetchText, close }) {
  const around = useContext(OpenDesk);
  const desk = given ?? around;
  const page = useLoad(async () => {
    const { text: whole = "", ...rest } = await fetchText(item);
    const text = whole.slice(0, MOST_CHARACTERS).toWellFormed().replace(/\n\s*\n/g, "\n\n");
    const [marks] = await highlights(item.query || desk?.query, [{ text }]);
    return { ...rest, text, spans: marks?.text, unshown: whole.length - MOST_CHARACTERS };
  }, [item.id]);
  const press = (relevant) => () => desk?.judge?.([item.id], relevant);
  useKeys({ y: press(true), n: press(false), u: () => desk?.undo?.() }, { inDialog: true });
  const thumbs = html`<${Thumbs} desk=${desk} ids=${[item.id]} />`;
  return html`
    <${Dialog} wide title=${item.title || "Untitled"} actions=${thumbs} close=${useBackToClose(close)}>
      <${Loaded} from=${page}>
        ${({ id, text, spans, unshown, url, time, partial }) => html`
          <div class="stack">
            <div class="row hint">
              <${SiteLink} url=${url} />
              ${time != null && html`<span>${moment(time)}</span>`}
              <code class="clip" title="Document id">${id}</code>
            </div>
            <p class="prose" dir="auto"><${Marked} text=${text} terms=${item.terms} spans=${spans} /></p>
            ${unshown > 0 && html`<p class="hint">${counted(unshown, "more character")} not shown.</p>`}
            ${partial && html`<p class="hint">The full text is no longer held.</p>`}
          </div>
        `}
      <//>
    <//>
  `;
}
