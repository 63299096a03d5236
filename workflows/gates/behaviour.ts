import { patched } from '@temporalio/workflow';
import type { Config } from '../../config/schema.ts';
import { type BehaviourResult, ONLY_CHECKS } from '../../domain/behaviour.ts';
import { count } from '../../domain/text.ts';
import type { Ending } from '../candidate/attempt.ts';
import { measureWork } from '../steps/activities.ts';
import { failGate, type Gate } from './gate.ts';

const FINDINGS_SHOWN = 8;

function describeFindings({ findings, verdict }: BehaviourResult): string {
  const lines = findings
    .filter(({ severity }) => severity === verdict)
    .map(({ page, message }) => `${page}: ${message}`);
  const more = lines.splice(FINDINGS_SHOWN).length;
  return lines.concat(more > 0 ? `And ${count(more, 'more finding')}.` : []).join('\n');
}

export const behaviour: Gate = {
  stage: 'verdict',
  applies: ({ aim }, config) => aim.kind === 'gain' && config.behaviour.enabled && Boolean(config.fitness.lighthouse),
  async check(run, { number, change }) {
    await run.steering.unpaused();
    const work = measureWork(run, `#${number}: compare behaviour`);
    const found = await work.checkBehaviour({ run: run.id, after: change.commit, base: change.base });
    const [evidence, message] = [{ behaviour: found }, describeFindings(found)];
    if (found.verdict === 'passed') return { status: 'passed', evidence };
    if (found.verdict === 'unverified')
      return { status: 'doubtful', reason: { code: 'unverified', message }, evidence };
    return { ...failGate(run, number, { code: 'behaviour', message }, { isRepairable: true }), evidence };
  },
};

const isLibrary = ({ fitness }: Config) => Boolean(fitness.command) && !fitness.lighthouse;

/** For a library the same comparison takes seconds, and so comes before the measurement. */
export const equivalence: Gate = {
  ...behaviour,
  applies: ({ aim }, config) =>
    aim.kind === 'gain' && config.behaviour.enabled && isLibrary(config) && patched('equivalence'),
};

/** Adds to a verdict how far the candidate was shown to be the same program. */
export function withWhatWasCompared(ending: Ending, config: Config, found?: BehaviourResult): Ending {
  const compared = found?.compared ?? (isLibrary(config) ? ONLY_CHECKS : undefined);
  if (!compared) return ending;
  const message = `${ending.reason.message.replace(/\.?$/, '.')} ${compared}`;
  return { ...ending, reason: { ...ending.reason, message } };
}
