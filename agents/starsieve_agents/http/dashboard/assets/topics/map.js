// The map of disks.
import { Figure } from "../common/charts.js";
import { counted, number } from "../common/format.js";
import { classes } from "../common/parts.js";
import { html, useMemo } from "../vendor/preact.js";
import { fitted, placeDisks } from "./layout.js";
import { emphasis, hueOf, nameOf } from "./naming.js";

const LEAST_FONT = 8.5;
const widthInEms = (word) => [...word].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 1 : 0.6), 0);

/** As many words as fit, and then the size. */
function Label({ topic, radius }) {
  const words = topic.other ? ["Other"] : topic.keywords.slice(0, radius > 52 ? 3 : radius > 34 ? 2 : 1);
  const size = Math.min(7 + radius / 7, 17, (1.7 * radius) / Math.max(...words.map(widthInEms)));
  const lines = size < LEAST_FONT ? [] : words;
  if (radius > 24 || (!lines.length && radius > 12)) lines.push(number(topic.size));
  const font = Math.max(size, LEAST_FONT);
  return lines.map(
    (line, index) => html`
      <text y=${1.2 * font * (index - (lines.length - 1) / 2)} font-size=${index ? 0.88 * font : font}>${line}</text>
    `,
  );
}

function Disks({ topics, lit, width, height, handlers }) {
  const aspect = Math.min(2, Math.max(1, Math.round((2 * width) / height) / 2));
  const disks = useMemo(() => placeDisks(topics, aspect), [topics, aspect]);
  const { x, y, scale } = fitted(disks, width, height);
  return disks.map((disk) => {
    const { topic } = disk;
    const label = `${nameOf(topic)}: ${counted(topic.size, "document")}`;
    return html`
      <g
        key=${topic.number}
        class=${classes({ "disk hued": true, ...emphasis(topic.number, lit) })}
        style=${{ ...hueOf(topic), translate: `${x(disk)}px ${y(disk)}px` }}
        role="button"
        aria-label=${label}
        ...${handlers(topic)}
      >
        <title>${label}</title>
        <circle r=${disk.r * scale} />
        <${Label} topic=${topic} radius=${disk.r * scale} />
      </g>
    `;
  });
}

export function TopicMap(given) {
  return html`
    <${Figure} role="group" label="Disks">
      ${(width, height) => html`<${Disks} ...${given} width=${width} height=${height} />`}
    <//>
  `;
}
