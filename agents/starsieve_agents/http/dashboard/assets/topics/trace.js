// Clusters as bands that run through consecutive windows.
import { Figure } from "../common/charts.js";
import { labelling } from "../common/format.js";
import { classes } from "../common/parts.js";
import { link } from "../common/route.js";
import { area, curveBumpX, scaleLinear } from "../vendor/d3.js";
import { html } from "../vendor/preact.js";
import { emphasis, hueOf, nameOf } from "./naming.js";

const HEIGHT = 150;
const LABEL_WIDTH = 120;

/** Takes turns between the two halves of the colour wheel, so that neighbours differ. */
function contrasting(topics) {
  const hue = ([number]) => hueOf({ number })["--hue"];
  const wheel = [...topics].sort((a, b) => hue(a) - hue(b));
  return wheel.map((_, index) => wheel[(index >> 1) + (index % 2) * Math.ceil(wheel.length / 2)]);
}

/** For each cluster, its lower and upper edge in each window, stacked about zero. */
function stack(windows) {
  const topics = new Map(windows.flatMap(({ clusters }) => clusters.map((one) => [one.cluster_id, one.keywords])));
  const levels = windows.map(({ clusters }) => -clusters.reduce((sum, one) => sum + one.size, 0) / 2);
  const bands = contrasting(topics).map(([number, keywords]) => {
    const sizes = windows.map(({ clusters }) => clusters.find((one) => one.cluster_id === number)?.size ?? 0);
    return { number, keywords, edges: sizes.map((size, index) => [levels[index], (levels[index] += size)]) };
  });
  return { bands, reach: Math.max(1, ...levels) };
}

export function Trace({ windows, shown, selected, select, visit }) {
  const { bands, reach } = stack(windows);
  const label = labelling(windows.map(({ window_start }) => window_start));
  function draw(width) {
    const step = width / windows.length;
    const middle = (index) => step * (index + 0.5);
    const y = scaleLinear([-reach, reach], [2, HEIGHT - 24]);
    const outline = area(
      (point) => point.x,
      (point) => y(point.low),
      (point) => y(point.high),
    ).curve(curveBumpX);
    const points = (edges) =>
      edges.flatMap(([low, high], index) => [-0.2, 0.2].map((side) => ({ x: middle(index + side), low, high })));
    const every = Math.ceil(LABEL_WIDTH / step);
    const here = windows.findIndex(({ window }) => window === shown);
    function pick(band, event) {
      select(band.number);
      visit(windows[Math.floor(event.offsetX / step)].window);
    }
    return html`
      ${bands.map((band) => html`
        <path
          key=${band.number}
          class=${classes({ "ribbon hued": true, ...emphasis(band.number, selected) })}
          style=${hueOf(band)}
          d=${outline(points(band.edges))}
          onClick=${(event) => pick(band, event)}
        >
          <title>${nameOf(band)}</title>
        </path>
      `)}
      ${here >= 0 && html`<line class="now" x1=${middle(here)} x2=${middle(here)} y2=${HEIGHT - 20} />`}
      ${windows.map(
        ({ window, window_start }, index) =>
          (index - here) % every === 0 &&
          html`
            <a href=${link("clusters", { window })} aria-label="Window ${window}" aria-current=${window === shown}>
              <text x=${Math.min(width - 48, Math.max(48, middle(index)))} y=${HEIGHT - 4} text-anchor="middle">
                ${label(window_start)}
              </text>
            </a>
          `,
      )}
    `;
  }
  return html`<${Figure} class="chart trace" role="group" label="Cluster sizes by window" height=${HEIGHT}>${draw}<//>`;
}
