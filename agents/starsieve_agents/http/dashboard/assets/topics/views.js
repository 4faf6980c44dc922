// The three linked views of the paper's figure 2: topics, a map of disks, and titles.
import { counted } from "../common/format.js";
import { useKeys } from "../common/keys.js";
import { useLoad } from "../common/load.js";
import { mayWrite } from "../common/me.js";
import { Button, Card, Icon, Loaded } from "../common/parts.js";
import { Reader } from "../common/reader.js";
import { reporting, toast } from "../common/toasts.js";
import { startProfile } from "../inbox/editor.js";
import { html, useMemo, useState } from "../vendor/preact.js";
import { TitleList, TopicList, picking } from "./lists.js";
import { TopicMap } from "./map.js";
import { nameOf } from "./naming.js";

const EXAMPLES = 5;
const EXAMPLE_CHARACTERS = 20_000;

async function follow(source, level, topic) {
  const { items } = await level.titles({ topic: topic.number, q: "", limit: EXAMPLES });
  const pages = await Promise.all(items.map(source.fetchText));
  const examples = pages.map(({ id, title, text }) => ({ id, title, text: text?.slice(0, EXAMPLE_CHARACTERS) }));
  startProfile({ id: topic.keywords.slice(0, 2).join("-"), keywords: topic.keywords.join(" "), examples });
}

function Crumbs({ path, names, zoomTo }) {
  const paths = [[], ...path.map((_, depth) => path.slice(0, depth + 1))];
  return html`
    <nav class="crumbs grow" aria-label="Levels">
      ${paths.map((each) => html`
        ${each.length > 0 && html`<${Icon} name="ChevronRight" />`}
        <${Button} class="quiet" aria-current=${each.length === path.length} onClick=${() => zoomTo(each)}>
          <span class="clip">
            ${each.length ? (names.get(each.join(".")) ?? `Topic ${each.join(".")}`) : "All topics"}
          </span>
        <//>
      `)}
    </nav>
  `;
}

function Level({ source, level, names, zoomTo, zoomed, selected, select, actions, documentActions, listTools }) {
  const { path, topics } = level;
  const [choice, setChoice] = useState();
  const chosen = choice?.level === level ? choice.title : undefined;
  const choose = (title) => setChoice({ level, title });
  const [reading, open] = useState();
  const topic = topics.find((one) => one.number === selected);
  const lit = chosen?.topic ?? topic?.number;
  const target = topics.find((one) => one.number === lit);

  function zoomIn(into) {
    if (!into.can_zoom) {
      select(into.number);
      return toast("This topic has no smaller topics inside it");
    }
    zoomTo([...path, into.number]);
  }
  const zoomOut = () => path.length && zoomTo(path.slice(0, -1));
  function toggle(one) {
    choose();
    select(one.number === selected ? null : one.number);
  }
  const handlers = (one) =>
    picking(
      one.number === lit,
      () => toggle(one),
      () => zoomIn(one),
    );
  useKeys({ "-": zoomOut });

  const details = level.sigma && `Documents are joined at a similarity (sigma) of ${level.sigma}`;
  const summary = html`<span title=${details}>${level.keywords.slice(0, 5).join(", ")}</span>`;
  return html`
    <div class="heading">
      <${Crumbs} path=${path} names=${names} zoomTo=${zoomTo} />
      <div class="row topic-tools">
        <${Button} icon="ZoomOut" disabled=${!path.length} onClick=${zoomOut}>Zoom out<//>
        <${Button} icon="ZoomIn" disabled=${!target?.can_zoom} onClick=${() => zoomIn(target)}>Zoom in<//>
        ${mayWrite() && html`
          <${Button}
            icon="Rss"
            disabled=${!target || target.other}
            title=${target?.other ? "These documents share no subject. Zoom in to find topics among them." : null}
            onClick=${reporting(() => follow(source, level, target))}
          >
            Follow this topic
          <//>
        `}
        ${actions?.(target, path)}
      </div>
    </div>
    <div class="three">
      <${Card} title="Topics" note=${counted(level.size, "document")}>
        <${TopicList} takesFocus=${zoomed} topics=${topics} lit=${lit} handlers=${handlers} />
      <//>
      <${Card} class="map" title="Map" note=${summary}>
        <${TopicMap} topics=${topics} lit=${lit} handlers=${handlers} />
      <//>
      <${TitleList} ...${{ level, topic, chosen, choose, open }} actions=${documentActions} tools=${listTools} />
    </div>
    ${reading && html`<${Reader} item=${reading} fetchText=${source.fetchText} close=${() => open()} />`}
  `;
}

/** The level at a path. `names` gains those of its topics, and of the topics above it if it lacks them. */
async function namedLevel(source, path, names) {
  const level = await source.level(path);
  for (const topic of level.topics) names.set([...path, topic.number].join("."), nameOf(topic, 2));
  const unnamed = path.findLastIndex((_, depth) => !names.has(path.slice(0, depth + 1).join(".")));
  if (unnamed >= 0) await namedLevel(source, path.slice(0, unnamed), names);
  return level;
}

export const readPath = (text) => (text ? text.split(".").map(Number) : []);

/**
 * `source.level(path)` gives a level with a `titles` function, and `source.fetchText(title)` a page.
 * `at` is the path as the address spells it, and `moveTo` changes it. `tracing` lets a page hold the selection.
 */
export function TopicViews({ source, at, moveTo, actions, documentActions, listTools, empty, tracing }) {
  const names = useMemo(() => new Map(), [source]);
  const found = useLoad(() => namedLevel(source, readPath(at), names), [source, at]);
  const [own, setOwn] = useState({});
  const [zoomed, setZoomed] = useState(false); // then the keyboard goes on in the new level
  function zoomTo(path) {
    setZoomed(true);
    moveTo(path.join(".") || null);
  }
  function show(level) {
    if (!level.size) return empty;
    const selection = (!level.path.length && tracing) || {
      selected: own.level === level ? own.number : null,
      select: (number) => setOwn({ level, number }),
    };
    return html`
      <${Level}
        key=${level.path.join(".")}
        ...${{ source, level, names, zoomTo, zoomed, actions, documentActions, listTools }}
        ...${selection}
      />
    `;
  }
  return html`
    <div class="topic-views stack" aria-busy=${found.busy}>
      <${Loaded} from=${found}>${show}<//>
      ${found.error && at && html`<${Button} class="more" onClick=${() => zoomTo([])}>Back to all topics<//>`}
    </div>
  `;
}
