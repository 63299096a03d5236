import { type Identity, sameModel } from '../../domain/quorum/models.ts';
import type { RunState } from '../steps/run.ts';

export const identityOf = (run: RunState, agent: string) => run.config.agents[agent] as Identity;

/** The agents of a role that are none of these models. Each one left out is noted. */
export function otherThan(run: RunState, role: 'writer' | 'validator', others: string[]): string[] {
  return run.config.roles[role].filter((agent) => {
    const twin = others.find((other) => sameModel(identityOf(run, agent), identityOf(run, other)));
    if (twin) run.journal.note('fallback', `The ${role} ${agent} is skipped: it is the same model as ${twin}.`);
    return !twin;
  });
}

export const whyNoAnswer = (role: string, answer: { status: string; reason?: { message: string } }) =>
  answer.reason ? `No ${role} answered. ${answer.reason.message}` : `There is no ${role}; name one in roles.${role}.`;
