// One document in a list, with its thumbs and its keys.
import { moment, percent } from "../common/format.js";
import { moveFocus, useKeys } from "../common/keys.js";
import { Icon, Marked, SiteLink, classes } from "../common/parts.js";
import { link } from "../common/route.js";
import { Thumbs } from "../common/thumbs.js";
import { html } from "../vendor/preact.js";

// Each key presses a button of the focused story, or failing that, of its fold.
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

const CUT = /^.{180,}[^.!?。…]$/s; // a snippet that stops in the middle of a sentence
const REASONS = { always: "On your watch list", query: "Matches your query", exploring: "A long shot" };

function Resemblance({ like, desk }) {
  const title = like != null && desk.titles?.get(String(like));
  return title && html`<span class="clip" title=${title}>Like “${title}”</span>`;
}

/** `item` is a decision, a suggestion, a judgement or a search's hit. Without `desk.judge` there are no thumbs. */
export function Story({ item, desk, children }) {
  const { doc_id: id, snippet, url, time, why, reason, query, marks } = item;
  const title = item.title || snippet || "Untitled";
  const terms = why && !query ? [...why.terms, ...why.matches] : [];
  const inTitle = item.title ? { terms: why?.matches, spans: marks?.title } : { terms, spans: marks?.text };
  // The model's odds say nothing about a story that the reader's own words have delivered.
  const score = ["always", "query"].includes(reason) ? null : item.score;
  const verdict = desk.verdict?.(id);
  return html`
    <article class=${classes({ story: true, rejected: verdict === false, scored: item.score != null })} tabindex="-1">
      ${score != null && html`
        <span class="score number" style=${{ "--score": score }} title="The chance that it is relevant">
          ${percent(score)}
        </span>
      `}
      ${score == null && reason && html`<span class="score matched"><${Icon} name="Check" /></span>`}
      <div class="content">
        <h3 dir="auto">
          <button
            class="link open"
            onClick=${() => desk.open({ id, title: item.title, url, snippet, terms, query })}
          >
            <${Marked} text=${title} ...${inTitle} />
          </button>
        </h3>
        ${
          snippet &&
          snippet !== title &&
          html`
            <p class=${classes({ snippet: true, cut: CUT.test(snippet) })} dir="auto">
              <${Marked} text=${snippet} terms=${terms} spans=${marks?.text} />
            </p>
          `
        }
        <div class="about hint">
          ${desk.id && !desk.report && item.profile_id && html`
            <a class="badge accent" href=${link("inbox", { profile: item.profile_id })}>${item.profile_id}</a>
          `}
          ${reason in REASONS && html`<span class="badge">${REASONS[reason]}</span>`}
          ${item.novel && html`
            <span class="badge warm">
              <${Icon} name="Sparkles" />
              New story
            </span>
          `}
          ${item.duplicate_of && html`<span class="badge">Repeat</span>`}
          ${item.backfill && html`<span class="badge">Came earlier</span>`}
          <${SiteLink} url=${url} />
          ${time != null && html`<span>${moment(time)}</span>`}
          <${Resemblance} like=${why?.like} desk=${desk} />
          ${children}
        </div>
      </div>
      <${Thumbs} desk=${desk} ids=${[id]} />
    </article>
  `;
}

export function Stories({ items, children: show }) {
  return html`
    <ul class="stories">
      ${items.map((item) => html`<li key=${item.id ?? item.doc_id}>${show(item)}</li>`)}
    </ul>
  `;
}
