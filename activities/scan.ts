import { resolve } from 'node:path';
import { cancellationSignal } from '@temporalio/activity';
import { consult } from '../candidates/judging/consult.ts';
import type { ScanInput } from '../domain/proposals/input.ts';
import type { Finding } from '../domain/proposals/proposal.ts';
import { readContext } from '../platform/runs/context.ts';
import type { Services } from '../platform/runs/run.ts';
import { getJson, putJson } from '../platform/store/store.ts';
import { ANALYST_QUESTION, analystFindings } from '../scan/analyst.ts';
import type { Decided } from '../scan/earlier.ts';
import { readFindings } from '../scan/handed-in.ts';
import { recall } from '../scan/proposals/recall.ts';
import type { OnRun } from './step.ts';

type ScanRequest = { run: string; rejected: Decided[] } & Pick<ScanInput, 'observed' | 'findings'>;

const analystKey = (run: string) => `runs/${run}/analyst/findings.json`;

export const createScanActivities = ({ store }: Services, onRun: OnRun) => ({
  /** Leaves an analyst's findings in the store, for `scanRepository`. */
  askAnalyst: onRun(async (step, { agent }: { agent: string }) => {
    const { id, start } = step.run;
    const result = await consult(step, agent, { ...ANALYST_QUESTION, about: { base: start, commit: start } });
    if (result.status !== 'answered') return result;
    await putJson(store, analystKey(id), analystFindings(result.reply));
    return { status: result.status, usage: result.usage };
  }),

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
      earlier: await recall(store, repository, config.scan, rejected),
      signal: cancellationSignal(),
    });
  },
});
