import { describeChange } from '../domain/measurement/describe.ts';
import type { MetricChange } from '../domain/measurement/results.ts';
import type { ReasonCode } from '../domain/reasons.ts';
import type { RunRecord } from '../domain/record.ts';
import { changeTable } from './measurements.ts';
import { blocks, fenced, plain } from './text.ts';

const HEADLINES = {
  improved: 'A proven gain',
  harmless: 'No proven regression',
  regressed: 'A proven regression',
  unjudged: 'The change could not be judged',
};
export type CiResult = keyof typeof HEADLINES;

const HARMLESS: ReasonCode[] = ['empty', 'identical'];

/** The rule discards on a suspicion, to save samples. A build is failed only by fresh pairs. */
const isProvenLoss = ({ status, margin, interval }: MetricChange) =>
  status === 'regressed' && margin !== null && interval !== null;

function resultOf({ candidates: [candidate], total }: RunRecord): CiResult {
  if (!candidate) return 'unjudged';
  if (candidate.verdict === 'kept') return 'improved';
  if (candidate.reason.code === 'behaviour' || total?.metrics.some(isProvenLoss)) return 'regressed';
  return total || HARMLESS.includes(candidate.reason.code) ? 'harmless' : 'unjudged';
}

/** What `try --ci` makes of a run, and its Markdown summary. */
export function ciSummary(record: RunRecord): { result: CiResult; headline: string; markdown: string } {
  const { id, total, failure, candidates, events } = record;
  const [candidate] = candidates;
  const result = resultOf(record);
  const metrics = (total ?? candidate?.comparison)?.metrics ?? [];
  const losses = total?.metrics.filter(isProvenLoss) ?? [];
  const cause = failure ?? events.findLast(({ code }) => code === 'failed');
  const why = (cause ?? candidate?.reason)?.message;
  const markdown = blocks(
    `## pawl: ${HEADLINES[result]}`,
    candidate?.change && plain(candidate.change.summary),
    losses.map((loss) => `- **${plain(describeChange(loss))}**`).join('\n'),
    (!total || candidate?.behaviour) && why && fenced(why),
    metrics.length > 0 && changeTable(metrics),
    `The run is \`${id}\`.`,
  );
  return { result, headline: HEADLINES[result], markdown: `${markdown}\n` };
}
