import { z } from 'zod';
import { describeAmount } from '../../domain/measurement/describe.ts';
import type { MetricChange } from '../../domain/measurement/results.ts';
import { describeScan, questionOf } from '../../domain/proposals/describe.ts';
import { REASONS } from '../../domain/reasons.ts';
import { fusionOf, queuedOf, type RunRecord, scanOf } from '../../domain/record.ts';
import { describeCounts, lostGuards } from '../../domain/status.ts';
import { count, firstLine } from '../../domain/text.ts';
import { offeredCandidate } from './evidence.ts';
import { type Content, html } from './markup.ts';
import { gainTiles, hasMoved, levelTiles, titleOf } from './measurements.ts';

/** What a person who reads nothing else should know. */
interface Gist {
  headline: string;
  lead?: Content;
  figures?: Content;
}

const Published = z.object({ pullRequest: z.object({ url: z.url({ protocol: /^https?$/ }) }) });

const FUSED = { succeeded: 'One draft was chosen, validated and proven', escalated: 'The drafts need your judgment' };

const REVIEWED = {
  accepted: 'The reviewers accepted the change',
  rejected: 'The reviewers rejected the change',
  escalated: 'The reviewers leave this change to you',
};

function describeMove(metric: MetricChange): string {
  const [before, after] = [metric.before, metric.after].map((value) => describeAmount(metric, value));
  return `${titleOf(metric)} ${metric.change > 0 ? 'rose' : 'fell'} from ${before} to ${after}`;
}

function headlineOfGain(metrics: MetricChange[]): string {
  const moved = metrics.filter(hasMoved);
  const [gain, loss] = ['improved', 'regressed'].map((status) => moved.find((metric) => metric.status === status));
  if (!gain) return 'The final measurement shows no gain';
  return describeMove(gain) + (loss ? `, but ${titleOf(loss)} got worse` : '');
}

function loopGist(record: RunRecord): Gist {
  const { outcome, total, baseline, candidates, counts, stop } = record;
  const offered = offeredCandidate(record);
  const tally = candidates.length > 0 && `Of ${count(candidates.length, 'candidate')}: ${describeCounts(counts)}. `;
  const ending = [tally, stop?.message];
  const levels = baseline && levelTiles(baseline.metrics);
  if (outcome === 'running') return { headline: 'Still at work', lead: ending, figures: levels };
  if (outcome === 'measured') return { headline: 'This is where the project stands', figures: levels };
  if (outcome === 'cancelled') return { headline: 'The run was cancelled', lead: ending };
  if (outcome === 'unchanged') {
    const [only] = candidates.length === 1 ? candidates : [];
    const lead = only ? `${REASONS[only.reason.code]}. The project is as it was.` : ending;
    return { headline: 'Nothing was better', lead, figures: gainTiles(total?.metrics ?? []) || levels };
  }
  const gains = (total ?? (candidates.length === 1 ? offered?.comparison : undefined))?.metrics;
  const figures = gains && gainTiles(gains);
  const [lost] = lostGuards(total?.metrics ?? []);
  if (lost) {
    const lead = ['Each change passed by itself. Measured afresh, together they lose more than the margin. ', ending];
    return { headline: `Worse than the start: ${describeMove(lost)}`, lead, figures };
  }
  if (outcome === 'escalated' && offered)
    return { headline: 'A change that only you can judge', lead: `${REASONS[offered.reason.code]}.`, figures };
  if (!gains) return { headline: 'The total gain is not confirmed', lead: ending };
  const lead = total ? ['Measured afresh, the best commit against the start. ', ending] : offered?.change?.summary;
  return { headline: headlineOfGain(gains), lead, figures };
}

export function gistOf(record: RunRecord): Gist {
  const { outcome, failure } = record;
  const trouble = outcome === 'running' ? 'The run is held' : 'The run failed';
  if (failure) return { headline: trouble, lead: firstLine(failure.message, 400) };
  const queued = queuedOf(record);
  if (queued) return { headline: questionOf(queued), lead: queued.proposal.task };
  const scan = scanOf(record);
  if (scan) {
    const found = scan.proposals.length;
    return {
      headline:
        found > 0
          ? count(found, 'proposal')
          : `Nothing to propose${outcome === 'incomplete' ? ' from what was read' : ''}`,
      lead: describeScan(scan),
    };
  }
  const { review } = record;
  if (review) return { headline: REVIEWED[review.outcome], lead: review.message };
  const fusion = fusionOf(record);
  if (fusion && (outcome === 'succeeded' || outcome === 'escalated'))
    return { headline: FUSED[outcome], lead: firstLine(fusion.task, 400) };
  const url = Published.safeParse(record).data?.pullRequest.url;
  if (outcome === 'published')
    return { headline: 'The pull request is open', lead: url && html`<a href="${url}">${url}</a>` };
  return loopGist(record);
}
