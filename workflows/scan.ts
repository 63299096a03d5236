import { ScanInput } from '../domain/proposals/input.ts';
import { agentWork, lightWork } from './steps/activities.ts';
import { askRole } from './steps/roles.ts';
import { conduct, type RunState } from './steps/run.ts';

/** The detectors need no model, so a scan goes on without its analyst. */
async function consultAnalyst(run: RunState) {
  const answer = await askRole(run, run.config.roles.analyst, (agent) =>
    agentWork(`Ask the analyst ${agent}`).askAnalyst({ run: run.id, agent }),
  );
  if (answer.status === 'failed')
    run.journal.note('dropped', `The scan goes on without an analyst. ${answer.reason.message}`);
}

/** Reads the repository and its hosts, and proposes cited tasks. It changes neither. */
export const scan = (input: unknown) =>
  conduct(
    { schema: ScanInput, input, prepare: ({ repo, config }) => ({ repo, config, needs: [] }) },
    async (run, { observed, findings }) => {
      await consultAnalyst(run);
      const { result, notices } = await lightWork('Detect and propose').scanRepository({
        run: run.id,
        observed,
        findings,
      });
      run.journal.found(result);
      run.journal.noteAll(notices);
      run.journal.update({ outcome: result.proposals.length > 0 ? 'proposed' : 'clean', phase: 'finished' });
    },
  );
