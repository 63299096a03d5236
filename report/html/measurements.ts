import { COMMAND, describeAmount, describeThrottling, metricLabel } from '../../domain/measurement/describe.ts';
import type { MetricChange, MetricSummary } from '../../domain/measurement/results.ts';
import type { Sample, SideName } from '../../domain/measurement/samples.ts';
import { count } from '../../domain/text.ts';
import type { View } from './evidence.ts';
import { badge, type Content, capitalised, facts, html, list, toneOf } from './markup.ts';

export type Named = Pick<MetricChange, 'source' | 'metric' | 'goal'>;

const MOST_TILES = 4;

/** A command's metric keeps the spelling that the command gave it. */
export const titleOf = (named: Named) =>
  named.source === COMMAND
    ? metricLabel(named)
    : capitalised(metricLabel(named))
        .replace(/^Seo/, 'SEO')
        .replace(/^Best-/, 'Best ');

export const valuesOf = (samples: Sample[] = [], { source, metric }: Named, side: SideName) =>
  samples.flatMap((sample) => (sample.source === source && sample.side === side ? (sample.values[metric] ?? []) : []));

const signed = (named: Named, value: number) =>
  `${value > 0 ? '+' : ''}${describeAmount(named, value)}`.replace('-', '−');

export const countsForVerdict = ({ margin }: MetricChange | MetricSummary) => margin !== null;

export const hasMoved = (metric: MetricChange) =>
  countsForVerdict(metric) && (metric.status === 'improved' || metric.status === 'regressed');

/** Scores move by points; for the rest a share says more. */
function describeMove(metric: MetricChange): string {
  const { source, goal, before, after } = metric;
  const move = after - before;
  if ((source !== COMMAND && goal === 'max') || before === 0) return signed(metric, move);
  return `${move > 0 ? '+' : '−'}${Number(Math.abs((100 * move) / before).toPrecision(2))}%`;
}

/** For the first of two amounts. */
const withoutUnit = (amount = '') => amount.split(' ')[0];

function describeInterval(metric: MetricChange): string | undefined {
  const [low, high] = (metric.interval ?? []).map((bound) => signed(metric, bound));
  return low === high ? undefined : `${withoutUnit(low)} to ${high}`.replaceAll(' ', '\u00A0');
}

const tile = (label: string, value: Content, note: Content) =>
  html`<span class="label">${label}</span><strong>${value}</strong><span class="note">${note}</span>`;

function gainTile(metric: MetricChange) {
  const interval = describeInterval(metric);
  return tile(
    titleOf(metric),
    html`${describeAmount(metric, metric.after)} <em class="${toneOf(metric.status)}">${describeMove(metric)}</em>`,
    html`from ${describeAmount(metric, metric.before)}<br>${interval ? `95% interval ${interval}` : 'no spread'}`,
  );
}

/** The first gains, and every loss. */
export function gainTiles(metrics: MetricChange[]) {
  const shown = metrics.filter(hasMoved).filter(({ status }, place) => place < MOST_TILES || status === 'regressed');
  return list('tiles', shown.map(gainTile));
}

const describeRange = (metric: MetricSummary) =>
  metric.min === metric.max
    ? 'no spread'
    : `${withoutUnit(describeAmount(metric, metric.min))} to ${describeAmount(metric, metric.max)}`;

function levelTile(metric: MetricSummary) {
  const spread = `${describeRange(metric)} in ${count(metric.samples, 'sample')}`;
  return tile(titleOf(metric), describeAmount(metric, metric.median), spread);
}

export const levelTiles = (metrics: MetricSummary[]) => list('tiles', metrics.slice(0, MOST_TILES).map(levelTile));

/** Each sample as a dot on a scale that the sides share: before above, after below. */
function strip(named: Named, samples: Sample[] | undefined) {
  const sides = (['before', 'after'] as const)
    .map((side) => ({ side, values: valuesOf(samples, named, side) }))
    .filter(({ values }) => values.length > 0);
  const all = sides.flatMap(({ values }) => values);
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const x = (value: number) => (low === high ? 50 : Math.round(4 + (92 * (value - low)) / (high - low)));
  const y = (row: number) => 12 + 10 * row - 5 * (sides.length - 1);
  const words = sides.map(
    ({ side, values }) => `${side}: ${values.map((value) => describeAmount(named, value)).join(', ')}`,
  );
  return (
    all.length > 0 &&
    html`<svg class="strip" viewBox="0 0 100 24" preserveAspectRatio="none" role="img"><title>${words.join('\n')}</title>${sides.map(
      ({ side, values }, row) =>
        html`<path class="${side}" d="${values.map((value) => `M${x(value)} ${y(row)}h.01`)}"/>`,
    )}</svg>`
  );
}

const table = (kind: string, head: Content[], rows: Content[]) =>
  rows.length > 0 &&
  html`<table class="metrics ${kind}"><thead><tr>${head.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead><tbody>${rows}</tbody></table>`;

const SAMPLES_HEAD = html`Samples <span class="before">before</span> <span class="after">after</span>`;

export function changeTable(metrics: MetricChange[], samples?: Sample[]) {
  const rows = metrics.map((metric) => {
    const interval = describeInterval(metric);
    return html`<tr><th scope="row">${titleOf(metric)}</th><td>${withoutUnit(describeAmount(metric, metric.before))} → ${describeAmount(metric, metric.after)}</td><td${metric.change === 0 && !interval && html` class="none"`}>${signed(metric, metric.change)} ${
      interval && html`<small>(${interval})</small>`
    }</td><td>${strip(metric, samples)}</td><td>${countsForVerdict(metric) ? badge(metric.status) : html`<small>not judged</small>`}</td></tr>`;
  });
  return table('changes', ['Metric', 'Before → after', 'Change (95% interval)', SAMPLES_HEAD, 'Status'], rows);
}

function summaryTable(metrics: MetricSummary[], samples?: Sample[]) {
  const rows = metrics.map((metric) => {
    const reach = countsForVerdict(metric) ? `gains over ${describeAmount(metric, metric.detectable)}` : 'not judged';
    return html`<tr><th scope="row">${titleOf(metric)}</th><td>${describeAmount(metric, metric.median)}</td><td>${describeRange(metric)}</td><td>${strip(metric, samples)}</td><td><small>${reach}</small></td></tr>`;
  });
  return table('levels', ['Metric', 'Median', 'Spread', 'Samples', 'What the rule can see'], rows);
}

export const lighthouseLinks = ({ link }: View, reports: Record<string, string> = {}, when = '') =>
  Object.entries(reports).map(([page, key]) => html`<a href="${link(key)}">Lighthouse on ${page}${when}</a>`);

export function measurementSections(view: View) {
  const { total, baseline } = view.record;
  return {
    total: total && [
      changeTable(total.metrics, view.samples.get(total.samplesKey ?? '')),
      facts(
        count(total.samples, 'fresh sample'),
        describeThrottling(total.throttling),
        ...lighthouseLinks(view, baseline?.reports, ', before'),
        ...lighthouseLinks(view, total.reports, ', after'),
      ),
    ],
    baseline: baseline && [
      summaryTable(baseline.metrics, view.samples.get(baseline.samplesKey ?? '')),
      facts(describeThrottling(baseline.throttling), ...lighthouseLinks(view, baseline.reports)),
    ],
  };
}
