// What a profile has learned: its precision over time, its star graph and its terms.
import { Bars, LineChart } from "../common/charts.js";
import { number, percent } from "../common/format.js";
import { Card } from "../common/parts.js";
import { html } from "../vendor/preact.js";
import { StarGraph } from "./star-graph.js";

const SPAN = 20; // judgements in each reading of precision

function Precision({ judgements, height }) {
  const judged = judgements.filter((one) => one.delivered);
  const values = judged.map((_, end) => {
    const span = judged.slice(Math.max(0, end + 1 - SPAN), end + 1);
    return span.filter((one) => one.relevant).length / span.length;
  });
  const series = [{ name: `Relevant, of the last ${Math.min(SPAN, judged.length)} judged`, tone: "good", values }];
  return html`
    <${Card} title="Precision">
      <div class="inside">
        ${
          judged.length < 2
            ? html`<p class="hint">Judge a few deliveries to see how often this profile is right.</p>`
            : html`
                <${LineChart}
                  label="Precision over time"
                  height=${height}
                  top=${1}
                  series=${series}
                  xs=${judged.map((one) => one.position)}
                  formatX=${(position) => `document ${number(position)}`}
                  formatY=${percent}
                />
              `
        }
      </div>
    <//>
  `;
}

function Terms({ terms, most }) {
  const rows = terms.slice(0, most).map(({ term, weight }) => ({
    name: term,
    size: Math.abs(weight),
    text: weight.toFixed(2),
    tone: weight < 0 ? "bad" : "accent",
  }));
  return html`
    <${Card} title="Learned terms">
      <div class="inside">
        ${
          rows.length
            ? html`<${Bars} rows=${rows} />`
            : html`<p class="hint">None yet. They come from keywords, examples and feedback.</p>`
        }
      </div>
    <//>
  `;
}

export function Glance({ desk: { report, open } }) {
  return html`
    <${Precision} judgements=${report.judgements} height=${92} />
    <${StarGraph} report=${report} open=${open} height=${190} />
    <${Terms} terms=${report.terms} most=${7} />
  `;
}

export function Learned({ desk: { report, open } }) {
  const { summary } = report;
  const facts = {
    "Passed theta": number(summary.candidates),
    Delivered: number(summary.deliveries),
    Relevant: number(summary.relevant),
    "Not relevant": number(summary.rejected),
    Theta: summary.theta.toFixed(3),
    Sigma: summary.sigma.toFixed(3),
  };
  return html`
    <div class="halves">
      <div class="stack">
        <${StarGraph} report=${report} open=${open} height=${380} />
        <${Precision} judgements=${report.judgements} height=${160} />
      </div>
      <div class="stack">
        <${Card} title="So far" note="${summary.rule} rule">
          <dl class="inside facts">
            ${Object.entries(facts).map(([name, value]) => html`
              <div>
                <dt class="hint">${name}</dt>
                <dd class="number">${value}</dd>
              </div>
            `)}
          </dl>
        <//>
        <${Terms} terms=${report.terms} most=${30} />
      </div>
    </div>
  `;
}
