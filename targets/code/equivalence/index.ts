import { type BehaviourFinding, type BehaviourResult, verdictOf } from '../../../domain/behaviour.ts';
import { count, firstLine, printable } from '../../../domain/text.ts';
import type { Comparing } from '../../../platform/plugins/target.ts';
import { scopeMatcher } from '../../../platform/protected.ts';
import type { Run } from '../../../platform/runs/run.ts';
import { type Answered, compareCases } from './compare.ts';
import { isCode } from './library.ts';
import { planCases } from './plan.ts';
import type { Language } from './protocol.ts';
import { recordCalls } from './record.ts';
import { createReplay } from './replay.ts';
import { timeUnseen } from './timing.ts';
import { createRandom } from './values.ts';

const MOST_FILES_READ = 20;
const NAMES = { node: 'JavaScript', python: 'Python' };

const languageOf = (path: string): Language => (path.endsWith('.py') ? 'python' : 'node');

function describeAgreement(answered: Answered[]): string {
  const made = answered.flatMap(({ trial: { calls, changed }, runs: [outcomes = []] }) =>
    calls.flatMap(({ name }, step) => {
      const isMade = JSON.stringify(outcomes[step]?.value) !== '{"kind":"unavailable"}';
      return isMade && (!changed || step >= changed.step) ? [{ name, isDerived: changed !== undefined }] : [];
    }),
  );
  const derived = made.filter(({ isDerived }) => isDerived).length;
  const [recordedCalls, derivedCalls] = [made.length - derived, derived].map((n) => n.toLocaleString('en'));
  const functions = count(new Set(made.map(({ name }) => name)).size, 'function');
  return `${recordedCalls} recorded and ${derivedCalls} derived calls of ${functions}`;
}

async function sourcesOf(run: Run, { original, candidate }: Comparing['commits'], paths: string[]) {
  const textOf = async (commit: string) =>
    (await Promise.all(paths.slice(0, MOST_FILES_READ).map((path) => run.readFile(commit, path)))).join('\n');
  return { before: await textOf(original), after: await textOf(candidate) };
}

/** The equivalence gate: replays recorded and derived calls on both sides, and times them on unseen inputs. */
export async function compareCode(run: Run, { commits, seed, signal }: Comparing): Promise<BehaviourResult> {
  const changed = (await run.changedPaths(commits.original, commits.candidate)).filter(scopeMatcher(run.config));
  const byLanguage = Map.groupBy(changed.filter(isCode), languageOf);
  const findings: BehaviourFinding[] = [];
  const compared: string[] = [];
  if (byLanguage.size === 0) return { verdict: 'passed', findings, screenshots: [], seconds: 0 };

  const recordingBegan = performance.now();
  const recorded = await recordCalls(run, signal);
  let ms = performance.now() - recordingBegan;
  await using original = await run.build(commits.original, signal);
  await using candidate = await run.build(commits.candidate, signal);
  await using base = commits.base === commits.original ? undefined : await run.build(commits.base, signal);
  using _quiet = await run.machine.quiet(signal);
  const began = performance.now();
  const random = createRandom(seed);
  for (const [language, paths] of byLanguage) {
    const plan = planCases(recorded, language, await sourcesOf(run, commits, paths), random);
    if (!plan) {
      compared.push(`No call into the ${NAMES[language]} code could be recorded, so none was compared.`);
      continue;
    }
    const { library } = recorded;
    const replay = createReplay(run, plan.process, { modules: plan.modules, library }, signal);
    const found = await compareCases({ replay, original, candidate, isTyped: library.isTyped }, plan.trials);
    findings.push(...found.findings);
    if (found.answered.length === 0) {
      const why = found.failure ? `: ${firstLine(found.failure)}` : '.';
      compared.push(`No recorded call into the ${NAMES[language]} code could be replayed, so none was compared${why}`);
      continue;
    }
    const calls = describeAgreement(found.answered);
    if (found.findings.length > 0) {
      compared.push(`${calls} were compared.`);
      continue;
    }
    // Against the commit that it must beat: the gains of earlier candidates would hide a cache.
    const timing = await timeUnseen(replay, [base ?? original, candidate], () => plan.unseen.timed(found.answered));
    findings.push(...timing.findings);
    const timed = timing.functions > 0 ? `${timing.functions} timed` : 'none could be timed';
    compared.push(`${calls} agree (${timed} on unseen inputs).`);
    if (found.failure) compared.push(`Some calls could not be replayed: ${firstLine(found.failure)}`);
  }
  ms += performance.now() - began;

  const shown = (text: string) => printable(run.confinement.mask(text));
  return {
    verdict: verdictOf(findings),
    findings: findings.map((finding) => ({ ...finding, page: shown(finding.page), message: shown(finding.message) })),
    screenshots: [],
    compared: shown(compared.join(' ')),
    seconds: ms / 1000,
  };
}
