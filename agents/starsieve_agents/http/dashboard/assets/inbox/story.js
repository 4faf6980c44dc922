// One document in a list, with its thumbs and its keys.
import { moment, percent } from "../common/format.js";
import { moveFocus, useKeys } from "../common/keys.js";
import { Icon, IconButton, Marked, SiteLink, classes } from "../common/parts.js";
import { html } from "../vendor/preact.js";

// Each key presses a button of the focused story, or failing that, of its star.
const BUTTONS = { y: ".up", n: ".down", o: ".open", x: ".unfold", Y: ".whole .up", N: ".whole .down" };

export function useStoryKeys() {
  const move = (step) => () => moveFocus(document.querySelectorAll(".story"), step);
  const press = (selector) => () => {
    const [story, star] = [".story", ".stories > li"].map((scope) => document.activeElement.closest(scope));
    const button = story?.querySelector(selector) ?? star?.querySelector(selector);
    (button ?? story?.querySelector(selector.replace(".whole ", "")))?.click();
  };
  const presses = Object.entries(BUTTONS).map(([key, selector]) => [key, press(selector)]);
  useKeys({ j: move(1), k: move(-1), ...Object.fromEntries(presses) });
}

export function Thumbs({ verdict, press, whole }) {
  const label = (text) => (whole ? `Whole star ${text.toLowerCase()}` : text);
  return html`
    <div class=${classes({ thumbs: true, whole })}>
      <${IconButton}
        class="up"
        icon="ThumbsUp"
        label=${label("Relevant")}
        aria-pressed=${verdict === true}
        onClick=${() => press(true)}
      />
      <${IconButton}
        class="down"
        icon="ThumbsDown"
        label=${label("Not relevant")}
        aria-pressed=${verdict === false}
        onClick=${() => press(false)}
      />
    </div>
  `;
}

function Resemblance({ like, desk }) {
  if (like == null) return null;
  const title = desk.titles?.get(String(like)) || String(like);
  return html`<span class="clip" title=${title}>Like “${title}”</span>`;
}

/** `item` is a decision, a suggestion or a judgement. Without `desk.judge` there are no thumbs. */
export function Story({ item, desk, press, children }) {
  const { doc_id: id, snippet, url, time, score, why } = item;
  const title = item.title || snippet || String(id);
  const verdict = desk.verdict?.(id);
  return html`
    <article class=${classes({ story: true, rejected: verdict === false, scored: score != null })} tabindex="-1">
      ${score != null && html`
        <span class="score number" style=${{ "--score": score }} title="Probability of relevance">
          ${percent(score)}
        </span>
      `}
      <div class="content">
        <h3 dir="auto">
          <button
            class="link open"
            onClick=${() => desk.open({ id, title: item.title, url, snippet, terms: why?.terms })}
          >
            <${Marked} text=${title} terms=${item.title ? [] : why?.terms} />
          </button>
        </h3>
        ${
          snippet &&
          snippet !== title &&
          html`<p class="snippet" dir="auto"><${Marked} text=${snippet} terms=${why.terms} /></p>`
        }
        <div class="about hint">
          ${item.novel && html`
            <span class="badge warm">
              <${Icon} name="Sparkles" />
              New story
            </span>
          `}
          ${item.duplicate_of && html`<span class="badge">Repeat</span>`}
          ${item.backfill && html`<span class="badge">Backfill</span>`}
          <${SiteLink} url=${url} />
          ${time != null && html`<span>${moment(time)}</span>`}
          <${Resemblance} like=${why?.like} desk=${desk} />
          ${children}
        </div>
      </div>
      ${desk.judge && html`
        <${Thumbs} verdict=${verdict} press=${press ?? ((relevant) => desk.judge([id], relevant))} />
      `}
    </article>
  `;
}

export function Stories({ items, children: show }) {
  return html`
    <ul class="stories">
      ${items.map((item) => html`<li key=${item.doc_id}>${show(item)}</li>`)}
    </ul>
  `;
}
