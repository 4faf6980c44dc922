// The list of topics and the list of titles.
import { counted, number } from "../common/format.js";
import { moveFocus, useKeys } from "../common/keys.js";
import { useLoad } from "../common/load.js";
import { Button, Card, Loaded, SearchBox, classes } from "../common/parts.js";
import { OpenDesk, Thumbs } from "../common/thumbs.js";
import { html, useContext, useEffect, useRef, useState } from "../vendor/preact.js";
import { hueOf, nameOf } from "./naming.js";

const PAGE = 100;
const MOST_LISTED = 1000;

/** A click or Space selects. A double click or Enter goes in. */
export function picking(selected, select, enter) {
  return {
    "aria-pressed": selected,
    onClick: (event) => event.detail < 2 && select(),
    onDblClick: enter,
    onKeyDown(event) {
      if (event.key !== "Enter") return;
      event.preventDefault();
      enter();
    },
  };
}

/** One stop for Tab; the arrows move within. */
function Picks({ box, children }) {
  function onKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    moveFocus(event.currentTarget.querySelectorAll(".pick"), step);
  }
  return html`<div class="scrolls" ref=${box} onKeyDown=${onKeyDown}>${children}</div>`;
}

export function TopicList({ topics, lit, handlers, takesFocus }) {
  const [row, box] = [useRef(), useRef()];
  useEffect(() => {
    if (takesFocus) box.current.querySelector(".pick").focus({ preventScroll: true });
  }, []);
  useEffect(() => {
    const list = box.current;
    if (!row.current || lit == null) return;
    const [inner, outer] = [row.current, list].map((element) => element.getBoundingClientRect());
    list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
  }, [lit]);
  return html`
    <${Picks} box=${box}>
      ${topics.map((topic, index) => html`
        <button
          key=${topic.number}
          ref=${topic.number === lit ? row : null}
          class="pick hued"
          style=${hueOf(topic)}
          tabindex=${index ? -1 : 0}
          ...${handlers(topic)}
        >
          <span class="dot" />
          <span class="grow">
            <strong class="clip">${nameOf(topic)}</strong>
            <span class="hint clip">${topic.note}</span>
          </span>
          ${topic.badge && html`<span class="badge ${topic.badge.tone}">${topic.badge.text}</span>`}
          <span class="hint number">${number(topic.size)}</span>
        </button>
      `)}
    <//>
  `;
}

export function TitleList({ level, topic, chosen, choose, open, actions, tools }) {
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const found = useLoad(
    () => level.titles({ topic: topic?.number, q: search, limit }),
    [level, topic?.number, search, limit],
    { delay: search ? 150 : 0 },
  );
  const topics = new Map(level.topics.map((one) => [one.number, one]));
  const searched = level.titlesOnly ? "title" : "document";
  const desk = useContext(OpenDesk);
  const press = (thumb) => () => document.activeElement.closest(".title")?.querySelector(thumb)?.click();
  useKeys({ y: press(".up"), n: press(".down") });
  const row = (item, index) => html`
    <div key=${item.id} class="title">
      <button
        class=${classes({ "pick hued": true, lit: item.topic === topic?.number })}
        style=${hueOf(topics.get(item.topic))}
        tabindex=${index ? -1 : 0}
        ...${picking(
          item.id === chosen?.id,
          () => choose(item),
          () => open(item),
        )}
      >
        <span class="dot" />
        <span class="grow clip" dir="auto">${item.title}</span>
        <span class="hint wide-only">${nameOf(topics.get(item.topic), 2)}</span>
      </button>
      <${Thumbs} desk=${desk} ids=${[item.id]} />
    </div>
  `;
  const rows = ({ items, total }) => html`
    <${Picks} key=${topic?.number}>
      ${items.filter((item) => topics.has(item.topic)).map(row)}
      ${!total && html`<p class="empty hint">No ${searched} here holds those words.</p>`}
      ${
        total > items.length &&
        (limit < MOST_LISTED
          ? html`<${Button} class="more" onClick=${() => setLimit(limit + PAGE)}>Show more<//>`
          : html`
              <p class="empty hint">
                ${counted(total - items.length, "more document")}. Zoom in or search to reach them.
              </p>
            `)
      }
    <//>
  `;
  const note = html`
    <span class="row topic-tools">
      ${chosen && html`<${Button} onClick=${() => open(chosen)}>Open text<//>`}
      ${chosen && actions?.(chosen, level.size === 1)}
      ${found.data && `${number(found.data.total)}${topic ? ` in ${nameOf(topic, 2)}` : ""}`}
      ${tools}
      <${SearchBox} label="Search ${searched}s" value=${search} change=${setSearch} />
    </span>
  `;
  return html`<${Card} class="titles" title="Documents" note=${note}><${Loaded} from=${found}>${rows}<//><//>`;
}
