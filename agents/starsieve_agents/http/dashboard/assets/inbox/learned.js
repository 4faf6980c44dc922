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
    <${Card} title="How often it is right">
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
  const telling = terms.filter(({ weight }) => Math.abs(weight) >= 0.005);
  const rows = telling.slice(0, most).map(({ term, weight }) => ({
    name: term,
    size: Math.abs(weight),
    text: weight.toFixed(2),
    tone: weight < 0 ? "bad" : "accent",
  }));
  return html`
    <${Card} title="Words it looks for">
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

export function Glance({ desk: { report } }) {
  return html`
    <${Precision} judgements=${report.judgements} height=${92} />
    <${Terms} terms=${report.terms} most=${10} />
  `;
}

function Facts({ facts }) {
  return html`
    <dl class="inside facts">
      ${Object.entries(facts).map(([name, value]) => html`
        <div>
          <dt class="hint">${name}</dt>
          <dd class="number">${value}</dd>
        </div>
      `)}
    </dl>
  `;
}

export function Learned({ desk: { report, open } }) {
  const { deliveries, relevant, rejected, candidates, theta, sigma, rule } = report.summary;
  const plain = { Delivered: number(deliveries), Relevant: number(relevant), "Not relevant": number(rejected) };
  const technical = { "Passed theta": number(candidates), Theta: theta.toFixed(3), Sigma: sigma.toFixed(3) };
  return html`
    <div class="halves">
      <div class="stack">
        <${Card} title="So far"><${Facts} facts=${plain} /><//>
        <${Precision} judgements=${report.judgements} height=${160} />
        <details>
          <summary>Details, in the papers' terms</summary>
          <div class="stack">
            <${Card} title="Thresholds" note="${rule} rule">
              <${Facts} facts=${technical} />
              <p class="inside hint">
                A document is scored if its similarity to the profile reaches theta. Two documents are linked if theirs
                reaches sigma, and a star is a document with those that are linked to it.
              </p>
            <//>
            <${StarGraph} report=${report} open=${open} height=${380} />
          </div>
        </details>
      </div>
      <${Terms} terms=${report.terms} most=${30} />
    </div>
  `;
}
