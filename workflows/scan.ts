import { ScanInput } from '../domain/proposals/input.ts';
import { outcomeOf, type ScanResult } from '../domain/proposals/proposal.ts';
import { agentWork, lightWork } from './steps/activities.ts';
import { withRun } from './steps/frame.ts';
import { askRole } from './steps/roles.ts';
import type { RunState } from './steps/run.ts';

/** The detectors need no model, so a scan goes on without its analyst. */
async function consultAnalyst(run: RunState) {
  const answer = await askRole(run, run.config.roles.analyst, (agent) =>
    agentWork(run, `Ask the analyst ${agent}`).askAnalyst({ run: run.id, agent }),
  );
  if (answer.status === 'failed')
    run.journal.note('dropped', `The scan goes on without an analyst. ${answer.reason.message}`);
}

/** Lets each new proposal wait for a person, and gives the result without those that were waiting already. */
async function enqueue(run: RunState, result: ScanResult): Promise<ScanResult> {
  const { queued, notices } = await lightWork(run, 'Queue the proposals').queueProposals({ run: run.id, result });
  run.journal.noteAll(notices);
  const proposals = result.proposals.filter(({ id }) => queued.includes(id));
  return { ...result, proposals, leftOut: result.leftOut + result.proposals.length - proposals.length };
}

/** Reads the repository and its hosts, and proposes cited tasks. It changes neither. */
export const scan = (input: unknown) =>
  withRun(
    { schema: ScanInput, input, prepare: ({ repo, config }) => ({ repo, config, needs: [] }) },
    async (run, { observed, findings, queue }) => {
      await consultAnalyst(run);
      const rejected = await lightWork(run, 'Recall what is decided').decidedProposals({ run: run.id });
      const { result, notices } = await lightWork(run, 'Detect and propose').scanRepository({
        run: run.id,
        observed,
        findings,
        rejected,
      });
      run.journal.noteAll(notices);
      run.journal.found(queue ? await enqueue(run, result) : result);
      run.journal.update({ outcome: outcomeOf(result), phase: 'finished' });
    },
  );
