import { Verdict } from '../../domain/candidate.ts';
import { describeAmount } from '../../domain/measurement/describe.ts';
import { keyOf } from '../../domain/measurement/metrics.ts';
import type { MetricSummary } from '../../domain/measurement/results.ts';
import { count } from '../../domain/text.ts';
import type { View } from './evidence.ts';
import { facts, html } from './markup.ts';
import { countsForVerdict, hasMoved, titleOf, valuesOf } from './measurements.ts';
import { timeOf } from './time.ts';

const MOST_CHARTS = 4;
const MOST_LABELS = 6;
/** In pixels. Across, everything is in percent, so that the chart fits any width and its text keeps its size. */
const Y = { top: 14, bottom: 214, unmeasured: 246, lane: 36, labels: 242, height: 264 };

function pointsOf({ record, samples }: View, metric: MetricSummary) {
  return record.candidates.map((candidate) => {
    const { comparison } = candidate;
    const value = comparison?.metrics.find((other) => keyOf(other) === keyOf(metric))?.after;
    return { candidate, value, spread: valuesOf(samples.get(comparison?.samplesKey ?? ''), metric, 'after') };
  });
}

/** Round numbers that enclose a range, in about four steps. */
function ticksOf(low: number, high: number): number[] {
  const rough = (high - low || Math.abs(high) / 10 || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => unit * factor >= rough * 0.75) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(1, Math.ceil(high / step) - first) + 1 }, (_, place) => (first + place) * step);
}

/** One wild loss must not flatten the night's gains, so the scale reaches only so far beyond them. */
function scaleOf(metric: MetricSummary, points: ReturnType<typeof pointsOf>) {
  const kept = points.flatMap(({ candidate, value }) => (candidate.verdict === 'kept' ? (value ?? []) : []));
  const core = [metric.min, metric.max, ...kept].sort((a, b) => a - b);
  const all = [...core, ...points.flatMap(({ value, spread }) => [value ?? [], spread].flat())].sort((a, b) => a - b);
  const ends = (values: number[]) => [values[0], values.at(-1)] as [number, number];
  const [[coreLow, coreHigh], [low, high]] = [ends(core), ends(all)];
  const reach = kept.length > 0 && coreHigh > coreLow ? coreHigh - coreLow : Infinity;
  const ticks = ticksOf(Math.max(low, coreLow - reach), Math.min(high, coreHigh + reach));
  const [least, most] = ends(ticks);
  const share = (value: number) => Math.min(1, Math.max(0, (value - least) / (most - least)));
  return {
    ticks,
    y: (value: number) => Math.round(Y.bottom - share(value) * (Y.bottom - Y.top)),
    beyond: points.filter(({ value }) => value !== undefined && (value < least || value > most)).length,
  };
}

function chart(view: View, metric: MetricSummary) {
  const points = pointsOf(view, metric);
  const { ticks, y, beyond } = scaleOf(metric, points);
  const x = (place: number) => `${((100 * (place + 0.5)) / (points.length + 1)).toFixed(2)}%`;
  const line = (kind: string, x1: string, y1: number, x2: string, y2: number) =>
    html`<line class="${kind}" x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}"/>`;
  const label = (at: string, height: number, text: string) => html`<text x="${at}" y="${height}">${text}</text>`;
  const isDense = points.length > 60;
  const lane = points.some(({ value }) => value === undefined) ? Y.lane : 0;

  const placed = points.map((point, index) => ({ ...point, at: x(index + 1) }));
  const steps = [
    { at: x(0), value: metric.median },
    ...placed.flatMap(({ candidate, at, value }) =>
      candidate.verdict === 'kept' && value !== undefined ? { at, value } : [],
    ),
  ];
  const best = steps.map(({ at, value }, index) => {
    const next = steps[index + 1] ?? { at: '100%', value };
    return [line('best', at, y(value), next.at, y(value)), line('best', next.at, y(value), next.at, y(next.value))];
  });
  const marks = placed
    // What was kept is drawn last, on top.
    .toSorted((a, b) => Number(a.candidate.verdict === 'kept') - Number(b.candidate.verdict === 'kept'))
    .map(({ candidate: { number, verdict }, at, value, spread }) => {
      const words = `#${number} ${verdict}${value === undefined ? '' : `: ${describeAmount(metric, value)}`}`;
      return html`<a class="${verdict}" href="#c${number}" tabindex="-1"><title>${words}</title>${
        spread.length > 1 && line('spread', at, y(Math.min(...spread)), at, y(Math.max(...spread)))
      }<circle r="5" cx="${at}" cy="${value === undefined ? Y.unmeasured : y(value)}"/></a>`;
    });
  const stride = Math.ceil(points.length / MOST_LABELS);
  const labels = [
    { at: x(0), name: 'start', time: view.record.startedAt },
    ...placed
      .filter((_, index) => (index + 1) % stride === 0)
      .map(({ at, candidate }) => ({ at, name: `#${candidate.number}`, time: candidate.at })),
  ];

  const last = steps.at(-1)?.value ?? metric.median;
  const words = `${titleOf(metric)}: from ${describeAmount(metric, metric.median)} to ${describeAmount(metric, last)} over ${count(points.length, 'candidate')}. They are listed below.`;
  return html`<figure class="chart${isDense && ' dense'}"><p class="unseen">${words}</p><svg height="${Y.height + lane}" aria-hidden="true">
<g class="ticks">${ticks.map((tick) => [line('rule', '0', y(tick), '100%', y(tick)), label('-10', y(tick), describeAmount(metric, tick))])}${lane > 0 && label('-10', Y.unmeasured, 'no value')}</g>
${lane > 0 && line('lane', '0', Y.unmeasured, '100%', Y.unmeasured)}
<g class="times">${labels.map(({ at, name, time }) => [label(at, Y.labels + lane, name), label(at, Y.labels + lane + 16, timeOf(time, 'minute'))])}</g>
${best}<g class="start">${line('spread', x(0), y(metric.min), x(0), y(metric.max))}<circle r="5" cx="${x(0)}" cy="${y(metric.median)}"/></g>${marks}
</svg><figcaption>${metric.goal === 'max' ? 'Higher' : 'Lower'} is better. The line is the best so far, and a bar spans a candidate's samples. ${
    beyond > 0 && `${beyond} beyond the scale ${beyond === 1 ? 'is' : 'are'} drawn at its edge.`
  }</figcaption></figure>`;
}

/** Every candidate in turn, against each of the metrics that moved most often. */
export function progressCharts(view: View) {
  const { baseline, total, candidates, counts } = view.record;
  if (!baseline || candidates.length < 2) return undefined;
  const changes = [...(total?.metrics ?? []), ...candidates.flatMap(({ comparison }) => comparison?.metrics ?? [])];
  const moved = new Set(changes.filter(hasMoved).map(keyOf));
  const metrics = baseline.metrics
    .filter(countsForVerdict)
    .filter((metric, place) => place === 0 || moved.has(keyOf(metric)))
    .slice(0, MOST_CHARTS);
  const gain = total?.metrics.find(hasMoved);
  const first = metrics.find((metric) => gain && keyOf(metric) === keyOf(gain)) ?? metrics[0];
  const legend = Verdict.options.map(
    (verdict) => counts[verdict] > 0 && html`<span class="key ${verdict}">${counts[verdict]} ${verdict}</span>`,
  );
  return html`<div class="card charts"><div class="bar"><fieldset class="tabs"><legend>Metric</legend>${metrics.map(
    (metric) =>
      html`<label><input type="radio" name="metric"${metric === first && ' checked'}>${titleOf(metric)}</label>`,
  )}</fieldset>${facts(...legend)}</div>${metrics.map((metric) => chart(view, metric))}</div>`;
}
