import { resolve } from 'node:path';
import { cancellationSignal } from '@temporalio/activity';
import type { ScanInput } from '../domain/proposals/input.ts';
import type { Finding } from '../domain/proposals/proposal.ts';
import { readContext } from '../platform/runs/context.ts';
import type { Services } from '../platform/runs/run.ts';
import { getJson, putJson } from '../platform/store/store.ts';
import { analyse } from '../scan/analyst.ts';
import { readFindings } from '../scan/handed-in.ts';
import type { ScanJob } from '../scan/scan.ts';

type ScanRequest = { run: string } & Pick<ScanInput, 'observed' | 'findings'> & Pick<ScanJob, 'rejected'>;

const analystKey = (run: string) => `runs/${run}/analyst/findings.json`;

export const createScanActivities = ({ store, openRun }: Services) => ({
  /** Leaves an analyst's findings in the store, for `scanRepository`. */
  async askAnalyst({ run, agent }: { run: string; agent: string }) {
    const result = await analyse(await openRun(run), agent);
    if (result.status !== 'answered') return result;
    await putJson(store, analystKey(run), result.findings);
    return { status: result.status, usage: result.usage };
  },

  async scanRepository({ run, observed, findings, rejected }: ScanRequest) {
    // The parsers are slow to load, and no other command needs them.
    const { scan } = await import('../scan/scan.ts');
    const { repository, config } = await readContext(store, run);
    const analysed = await getJson<Finding[]>(store, analystKey(run));
    const handedIn = await readFindings(findings.map((path) => resolve(repository.project, path)));
    return scan({
      repository,
      config: config.scan,
      store,
      snapshots: `runs/${run}/snapshots`,
      observed: observed.map((file) => ({ ...file, path: resolve(repository.project, file.path) })),
      offered: { ...(analysed && { analyst: analysed }), ...(findings.length > 0 && { 'handed-in': handedIn }) },
      rejected,
      signal: cancellationSignal(),
    });
  },
});
