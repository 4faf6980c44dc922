// A profile's star cover, coloured by tag.
import { Figure, Legend } from "../common/charts.js";
import { counted } from "../common/format.js";
import { Card, classes } from "../common/parts.js";
import { fitted } from "../topics/layout.js";
import { forceLink, forceManyBody, forceSimulation, forceX, forceY } from "../vendor/d3.js";
import { html, useMemo, useRef } from "../vendor/preact.js";

const LEGEND = [
  { name: "Relevant", tone: "good" },
  { name: "Not relevant", tone: "bad" },
];
const toneOf = ({ tag }) => (tag ? "good" : "bad");

/** Only the edges from centres to satellites are drawn. Vertices start from where they last lay. */
function arrange({ vertices, edges }, earlier, aspect) {
  const places = new Map(earlier.map(({ doc_id, x, y }) => [doc_id, { x, y }]));
  const nodes = vertices.map((vertex) => ({ ...vertex, ...places.get(vertex.doc_id), r: 4.5 }));
  const links = edges
    .filter(([i, j]) => vertices[i].center || vertices[j].center)
    .map(([source, target]) => ({ source, target }));
  for (const link of links)
    for (const end of Object.values(link)) if (nodes[end].center) nodes[end].r = Math.min(10, nodes[end].r + 1);
  const newcomers = nodes.filter((node) => !places.has(node.doc_id)).length;
  forceSimulation(nodes)
    .stop()
    .alpha(Math.min(1, (3 * newcomers) / nodes.length))
    .alphaDecay(0.05)
    .force("links", forceLink(links).distance(24))
    .force("apart", forceManyBody().strength(-36))
    .force("x", forceX().strength(0.14 / aspect))
    .force("y", forceY().strength(0.14 * aspect))
    .tick(newcomers ? 70 : 0);
  return { nodes, links };
}

function Drawing({ report, width, height, open }) {
  const last = useRef([]);
  const { nodes, links } = useMemo(() => arrange(report, last.current, Math.sqrt(width / height)), [report]);
  last.current = nodes;
  const { x, y, scale } = fitted(nodes, width, height, 2);
  return html`
    ${links.map(({ source, target }) => html`<line x1=${x(source)} y1=${y(source)} x2=${x(target)} y2=${y(target)} />`)}
    ${nodes.map((node) => html`
      <circle
        class=${classes({ [`tone-${toneOf(node)}`]: true, judged: node.judged })}
        cx=${x(node)}
        cy=${y(node)}
        r=${node.r * scale}
        onClick=${() => open({ id: node.doc_id, title: node.title })}
      >
        <title>${node.title || node.doc_id}</title>
      </circle>
    `)}
  `;
}

export function StarGraph({ report, height, open }) {
  const stars = report.vertices.filter((vertex) => vertex.center).length;
  const note = `${counted(report.vertices.length, "document")} in ${counted(stars, "star")}`;
  return html`
    <${Card} title="Star graph" note=${stars > 0 && note}>
      <div class="inside">
        ${
          stars
            ? html`
                <${Figure} class="star-graph" label=${note} height=${height}>
                  ${(width) => html`<${Drawing} ...${{ report, width, height, open }} />`}
                <//>
                <${Legend} items=${LEGEND} note="Solid: judged" />
              `
            : html`<p class="hint">Documents that pass theta gather here, in stars.</p>`
        }
      </div>
    <//>
  `;
}
