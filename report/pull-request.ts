import { quote } from 'shell-quote';
import { describeThrottling } from '../domain/measurement/describe.ts';
import { kindOfTask, type Queued } from '../domain/proposals/queued.ts';
import type { PullRequestFacts } from '../domain/pull-request.ts';
import type { RunRecord } from '../domain/record.ts';
import { describeGain } from '../domain/status.ts';
import { shortCommit } from '../domain/text.ts';
import { fuseSections } from './fuse.ts';
import { changeTable, summaryTable } from './measurements.ts';
import { proposalSection } from './scan.ts';
import { blocks, fenced, plain, section, table } from './text.ts';

const approvedBy = ({ approval }: RunRecord) => plain(`approved by ${approval?.by} on ${approval?.at?.slice(0, 10)}`);

/** The one file that a published proposal adds, and the body of its pull request. `folder` is where the forge shows the cited files. */
export const proposalDocument = (queued: Queued, record: RunRecord, folder: string) =>
  blocks(
    proposalSection(queued.proposal, folder).replace(/^#+/, '#'),
    `${kindOfTask(queued)} task, proposed by pawl and ${approvedBy(record)}. The quotes are from the commit ${record.startCommit}. Nothing that they cite has been changed.`,
  );

function reproduction(
  record: RunRecord,
  { remote, branch, subdir, configFile = 'pawl.yaml', proof }: PullRequestFacts,
): string {
  const [start, commit] = [String(record.startCommit), String(record.approval?.subject)];
  const isMeasured = record.candidates.some(({ comparison }) => comparison) || proof.length === 0;
  // A config outside the project is at a path that means nothing to a reader.
  const config = configFile === 'pawl.yaml' ? [] : ['--config', configFile.startsWith('../') ? 'CONFIG' : configFile];
  const lines = [
    quote(['git', 'fetch', remote, branch]),
    quote(['git', 'switch', '--detach', isMeasured ? start : commit]),
    ...(subdir === '.' ? [] : [quote(['cd', subdir])]),
    ...(isMeasured ? [quote(['pawl', 'try', '--ref', commit, ...config])] : proof),
  ];
  return fenced(lines.join('\n'), 'sh');
}

/** The body of the pull request for what `evolve`, `try` or `fuse` found. */
export function resultBody(record: RunRecord, setting: PullRequestFacts): string {
  const { id, workflow, candidates, baseline } = record;
  const candidateOf = (commit?: string) => candidates.find(({ change }) => change?.commit === commit);
  const last = candidateOf(record.approval?.subject);
  // The comparison of the last change is the total only if there is no other.
  const total = (record.total ?? (setting.commits.length === 1 ? last?.comparison : undefined))?.metrics ?? [];
  const isFusion = record.workflow === 'fuse';
  const changes = setting.commits.map(({ commit, summary }) => [
    shortCommit(commit),
    summary,
    candidateOf(commit)?.reason.message ?? 'Kept earlier in the same run.',
  ]);
  return blocks(
    total.length > 0 ? `**${plain(describeGain(total))}**` : !isFusion && '**No total gain was measured.**',
    `From the pawl ${plain(workflow)} run \`${id}\`, ${approvedBy(record)}.`,
    last?.verdict === 'escalated' && `**pawl left this to a person.** ${plain(last.reason.message)}`,
    section('Reproduce', reproduction(record, setting)),
    section(
      'Total gain and its spread',
      total.length > 0 && changeTable(total),
      plain(describeThrottling((record.total ?? last?.comparison)?.throttling)),
    ),
    section('Spread of the unchanged project', baseline && summaryTable(baseline.metrics)),
    section('Changes', table(['Commit', "Change, in its builder's words", 'Verdict'], changes)),
    fuseSections(record),
  );
}

export const withWarning = (body: string, warning?: string) => blocks(warning && `> ${plain(warning)}`, body);
