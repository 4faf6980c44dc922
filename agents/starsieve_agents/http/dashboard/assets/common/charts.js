// Charts, drawn as SVG at the size that the page gives them.
import { area, curveMonotoneX, line, scaleLinear } from "../vendor/d3.js";
import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";

/** Its child is a function from width and height to the drawing. */
export function Figure({ label, height, role = "img", children: draw, ...rest }) {
  const box = useRef();
  const [size, setSize] = useState();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return html`
    <div class="figure" ref=${box} style=${{ height: height && `${height}px` }}>
      <svg role=${role} aria-label=${label} ...${rest}>${size?.width > 0 && draw(size.width, size.height)}</svg>
    </div>
  `;
}

export function Legend({ items, note }) {
  return html`
    <ul class="legend">
      ${items.map(({ name, tone }) => html`
        <li>
          <span class="dot tone-${tone}" />
          ${name}
        </li>
      `)}${
        note &&
        html`<li>${note}</li>`
      }
    </ul>
  `;
}

/** Each of `series` has a name, a tone, and a value for each of `xs`. Pointing at the chart reads them out. */
export function LineChart({ label, xs, series, top, height, formatX, formatY }) {
  const [pointed, setPointed] = useState(null);
  const at = Math.min(pointed ?? Infinity, xs.length - 1);
  function draw(width) {
    const x = scaleLinear([0, Math.max(1, xs.length - 1)], [38, width - 6]);
    const y = scaleLinear([0, top ?? Math.max(2, ...series.flatMap((one) => one.values))], [height - 22, 8]).nice(2);
    const outline = line((_, index) => x(index), y).curve(curveMonotoneX);
    const wash = area((_, index) => x(index), y(0), y).curve(curveMonotoneX);
    const point = (event) => setPointed(Math.max(0, Math.round(x.invert(event.offsetX))));
    return html`
      ${y.ticks(2).map((tick) => html`
        <line class="rule" x1="38" x2=${width} y1=${y(tick)} y2=${y(tick)} />
        <text x="32" y=${y(tick) + 4} text-anchor="end">${formatY(tick)}</text>
      `)}
      <text x="38" y=${height - 4}>${formatX(xs[0])}</text>
      <text x=${width} y=${height - 4} text-anchor="end">${formatX(xs[at])}</text>
      ${series.map(({ tone, values }) => html`
        <g class="tone-${tone}">
          <path class="wash" d=${wash(values)} />
          <path class="line" d=${outline(values)} />
          <circle cx=${x(at)} cy=${y(values[at])} r="3" />
        </g>
      `)}
      <rect
        width=${width}
        height=${height}
        fill="transparent"
        onPointerMove=${point}
        onPointerLeave=${() => setPointed(null)}
      />
    `;
  }
  return html`
    <${Figure} class="chart" label=${label} height=${height}>${draw}<//>
    <${Legend} items=${series.map(({ name, tone, values }) => ({ name: `${name}: ${formatY(values[at])}`, tone }))} />
  `;
}

/** Labelled bars, the longest of which fills its track. */
export function Bars({ rows }) {
  const most = Math.max(...rows.map((row) => row.size)) || 1;
  return html`
    <ul class="bars">
      ${rows.map(({ name, size, text, tone = "accent" }) => html`
        <li>
          <span class="clip" title=${name}>${name}</span>
          <span class="track tone-${tone}">
            <span style=${{ width: `${size && Math.max(1, (100 * size) / most)}%` }} />
          </span>
          <span class="hint number">${text}</span>
        </li>
      `)}
    </ul>
  `;
}
