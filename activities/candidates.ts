import { compareBehaviour } from '../candidates/behaviour.ts';
import { checkCommit } from '../candidates/checks/index.ts';
import { repeatChecks } from '../candidates/checks/steadiness.ts';
import { draftChange } from '../candidates/draft.ts';
import { syntaxProblem } from '../candidates/judging/syntax.ts';
import { measureBaseline, measureTotal } from '../candidates/measure/baseline.ts';
import { compareCommits } from '../candidates/measure/compare.ts';
import { importChange, rebaseChange } from '../candidates/patches.ts';
import type { Change } from '../domain/candidate.ts';
import type { OnRun } from './step.ts';

export const createCandidateActivities = (onRun: OnRun) => ({
  draftChange: onRun(draftChange),

  importChange: onRun(({ run }, given: { patch?: string; ref?: string }) => importChange(run, given)),

  rebaseChange: onRun(({ run }, order: { candidate: number; change: Change; onto: string }) =>
    rebaseChange(run, order),
  ),

  checkSyntax: onRun(({ run }, { base, commit }: { base: string; commit: string }) => syntaxProblem(run, base, commit)),

  checkCommit: onRun(({ run, signal }, { commit }: { commit: string }) => checkCommit(run, commit, signal)),

  repeatChecks: onRun(({ run, signal }, { commit }: { commit: string }) => repeatChecks(run, commit, signal)),

  measureBaseline: onRun((step, { brief }: { brief?: boolean }) => measureBaseline(step, brief)),

  compare: onRun((step, { candidate, before, after }: { candidate: number; before: string; after: string }) =>
    compareCommits(step, candidate, { before, after }),
  ),

  checkBehaviour: onRun((step, { after }: { after: string }) => compareBehaviour(step, after)),

  measureTotal: onRun((step, { best }: { best: string }) => measureTotal(step, best)),

  /** For a gate that needs no activity of its own. `line` is an extended regular expression. */
  changedPaths: onRun(({ run }, { base, commit, line }: { base: string; commit: string; line?: string }) =>
    run.changedPaths(base, commit, line),
  ),

  /** Points the run's best ref, in pawl's mirror, at a commit. */
  markBest: onRun(async ({ run: { id, mirror } }, { commit }: { commit: string }) => {
    const ref = `refs/heads/pawl/${id}`;
    await mirror.point(ref, commit);
    return { mirror: mirror.dir, ref };
  }),
});
