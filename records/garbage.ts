import { queuedOf, type RunRecord, type RunStatus } from '../domain/record.ts';

export const isAtWork = ({ phase }: RunStatus) => phase !== 'finished' && phase !== 'waiting';

/** The runs whose files or commits a run needs for as long as it is of use. */
function needsOf(record: RunRecord, all: RunRecord[]): string[] {
  const { id, workflow, phase, repo } = record;
  if (workflow === 'escalation') return [id.replace(/-c\d+$/, '')];
  // Until it ends, its record does not say what it publishes.
  if (workflow === 'publish' && phase !== 'finished')
    return all.filter((run) => run.approval?.state === 'approved' && (!repo || run.repo === repo)).map((run) => run.id);
  return [queuedOf(record)?.scan ?? []].flat();
}

/** The runs whose approved commit is on no branch and no forge: the store has the only copy. */
export function unclaimedRuns(records: RunRecord[]): string[] {
  const published = new Set(records.map((record) => record.published));
  return records
    .filter(({ id, workflow, approval, startCommit, bestCommit }) => {
      // What was escalated is approved without ever having been the best.
      const commit = bestCommit ?? (workflow === 'proposal' ? undefined : approval?.subject);
      return (
        approval?.state === 'approved' && commit && commit !== startCommit && !approval.branch && !published.has(id)
      );
    })
    .map(({ id }) => id);
}

/** The runs that ended before a time, and that nothing needs. A proposal's record is the memory of a decision, and stays. */
export function disposableRuns(records: RunRecord[], before: number): Set<string> {
  const byId = new Map(records.map((record) => [record.id, record]));
  const unclaimed = new Set(unclaimedRuns(records));
  const inUse = new Set(
    records.filter(
      ({ id, phase, updatedAt }) => phase !== 'finished' || Date.parse(updatedAt) >= before || unclaimed.has(id),
    ),
  );
  for (const record of inUse)
    for (const needed of needsOf(record, records).flatMap((id) => byId.get(id) ?? [])) inUse.add(needed);
  return new Set(records.filter((record) => !inUse.has(record) && record.workflow !== 'proposal').map(({ id }) => id));
}

/** The commits that a record names. */
export const commitsOf = ({ startCommit, reviewedCommit, candidates }: RunRecord): string[] =>
  [startCommit, reviewedCommit, ...candidates.flatMap(({ change }) => [change?.commit, change?.base])].filter(
    (commit) => typeof commit === 'string',
  );
