import {
  type Checked,
  FURTHER_RUNS,
  findNewFlake,
  type Round,
  RUNS_AFTER_FAILURE,
} from '../../domain/checks/flakes.ts';
import { firstLine } from '../../domain/text.ts';
import type { Run } from '../../platform/runs/run.ts';
import { byExitStatus, runRound } from './round.ts';
import { openStart } from './start.ts';

/** Runs the checks further times on a commit that has passed them, to see whether it has made one flaky. */
export async function repeatChecks(run: Run, commit: string, signal: AbortSignal): Promise<Checked> {
  const began = performance.now();
  const rounds: Round[] = [];
  const failures = () => rounds.flatMap(({ failure }) => failure ?? []);
  function isEnough() {
    const { least, most, ms } = failures().length > 0 ? RUNS_AFTER_FAILURE : FURTHER_RUNS;
    return rounds.length >= (performance.now() - began > ms ? least : most);
  }
  while (!isEnough()) rounds.push(await runRound(run, commit, byExitStatus, signal));

  const [first] = failures();
  if (!first) {
    const message = `The checks are slow, so they ran only ${rounds.length} of ${FURTHER_RUNS.most} further times.`;
    return { notices: rounds.length < FURTHER_RUNS.most ? [{ code: 'notice', message }] : [] };
  }

  const start = await openStart(run, signal);
  const atStart = () => start.rounds.slice(0, rounds.length);
  while (findNewFlake(rounds, atStart()) && start.rounds.length < rounds.length) await start.runAgain();
  const flake = findNewFlake(rounds, atStart());
  const failedAtStart = atStart().filter(({ failure }) => failure).length;
  const rates = `${failures().length} of ${rounds.length} further runs failed, and ${failedAtStart} of ${atStart().length} on the starting commit`;
  return flake
    ? { notices: [], failure: { code: 'check-failed', message: `It is flaky: ${rates}. ${flake.message}` } }
    : { notices: [{ code: 'notice', message: `${rates}, which may be chance. ${firstLine(first.message, 500)}` }] };
}
