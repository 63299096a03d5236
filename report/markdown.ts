import type { Candidate } from '../domain/candidate.ts';
import { describeThrottling } from '../domain/measurement/describe.ts';
import type { RunRecord } from '../domain/record.ts';
import { describeGain, describeStatus } from '../domain/status.ts';
import { count } from '../domain/text.ts';
import { describeSpend } from '../domain/usage.ts';
import { fuseSections } from './fuse.ts';
import { changeTable, summaryTable } from './measurements.ts';
import { proposalSections } from './proposal.ts';
import { reviewSections } from './review.ts';
import { scanSections } from './scan.ts';
import { blocks, fenced, plain, section, table } from './text.ts';

/** A text of several lines, such as a build's output, keeps its shape. */
const quoted = (text: string) => (text.includes('\n') ? fenced(text) : plain(text));

function candidateSection(record: RunRecord, candidate: Candidate, patches: Map<string, string>): string {
  const { number, verdict, reason, agent, change, comparison, behaviour, repairRounds, spend, escalation } = candidate;
  const facts = [
    agent && `${agent} (${describeSpend(spend)})`,
    change && count(change.files, 'file'),
    repairRounds > 0 && count(repairRounds, 'repair round'),
    comparison && `${count(comparison.samples, 'sample')} in ${Math.round(comparison.seconds)} s`,
    describeThrottling(comparison?.throttling),
  ].filter(Boolean);
  const patch = change?.patch && patches.get(change.patch);
  // The report lies in the run's folder, as all that it links to does, unless it is about another run's candidate.
  const link = (key: string) =>
    encodeURI(key.startsWith(`runs/${record.id}/`) ? key.slice(`runs/${record.id}/`.length) : `../../${key}`);
  return blocks(
    `### ${number}. ${verdict}${change ? `: ${plain(change.summary)}` : ''}`,
    `Reason: \`${reason.code}\``,
    quoted(reason.message),
    plain(facts.join(' · ')),
    escalation && `It has a decision of its own: \`pawl approve ${escalation} --apply\``,
    Boolean(comparison?.metrics.length) && changeTable(comparison?.metrics ?? []),
    behaviour?.findings
      .map(
        ({ severity, page, message, picture }) =>
          `- ${severity}, ${plain(`${page}: ${message}`)}${picture ? ` ([picture](${link(picture)}))` : ''}`,
      )
      .join('\n'),
    patch && fenced(patch, 'diff'),
    change?.patch && `[The whole patch](${link(change.patch)})`,
  );
}

function decision({ id, approval }: RunRecord): string | undefined {
  if (!approval) return undefined;
  const { state, by, at, reason, branch, expiresAt } = approval;
  const commands = fenced(`pawl approve ${id} --apply\npawl reject ${id}`, 'sh');
  if (state === 'waiting') return blocks(`It waits for you until ${expiresAt}.`, commands);
  const decided = [state, by && ` by ${by}`, at && ` at ${at}`, reason && `: ${reason}`].join('');
  return plain(`${decided}.${branch ? ` Branch: ${branch}` : ''}`);
}

/** `patches` holds the readable part of each candidate's patch, by store key. */
export function markdownReport(record: RunRecord, patches: Map<string, string>): string {
  const { id, workflow, repo, startCommit, bestCommit, bestRef, total, baseline, stop, failure, events } = record;
  const facts = [
    ['State', describeStatus(record)],
    ['Project', repo],
    ['Started', record.startedAt],
    ['Starting commit', startCommit],
    ['Best commit', bestCommit && `${bestCommit}${bestRef ? ` (${bestRef.ref} in ${bestRef.mirror})` : ''}`],
    ['Stopped', stop?.message],
    ...Object.entries(record.spend).map(([agent, spend]) => [`Agent ${agent}`, describeSpend(spend)]),
  ].filter((row): row is string[] => Boolean(row[1]));
  const log = events.map(({ at, code, candidate, message }) => [at.slice(11, 19), code, `${candidate ?? ''}`, message]);
  return `${blocks(
    `# pawl ${plain(workflow)}: ${plain(id)}`,
    total && `**${plain(describeGain(total.metrics))}**`,
    record.outcome === 'unchanged' && '**Nothing was better.**',
    table(['Run', id], facts),
    section('Failure', failure && quoted(failure.message)),
    section('Decision', decision(record)),
    section(
      'Total gain, measured afresh',
      total && changeTable(total.metrics),
      plain(describeThrottling(total?.throttling)),
    ),
    section('Baseline', baseline && summaryTable(baseline.metrics), plain(describeThrottling(baseline?.throttling))),
    ...[fuseSections, reviewSections, scanSections, proposalSections].map((sections) => sections(record)),
    section('Candidates', ...record.candidates.map((candidate) => candidateSection(record, candidate, patches))),
    section('Events', log.length > 0 && table(['Time (UTC)', 'Event', 'Candidate', 'Message'], log)),
  )}\n`;
}
