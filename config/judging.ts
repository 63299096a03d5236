import type { z } from 'zod';
import { sameModel } from '../domain/quorum/models.ts';
import type { AgentConfig } from './agents.ts';
import type { FusionConfig } from './fusion.ts';
import type { ReviewConfig } from './review.ts';

/** Their steps leave in one workflow task, which must fit gRPC's 4 MB. */
const MOST_DRAFTS_AT_ONCE = 64;

interface Judging {
  agents: Record<string, AgentConfig>;
  roles: Record<'judge' | 'writer' | 'validator', string[]>;
  fusion: FusionConfig;
  review: ReviewConfig;
  parallel: number;
}

/** The rules that span `agents`, `roles`, `fusion` and `review`. */
export function checkJudging({ agents, roles, fusion, review, parallel }: Judging, context: z.RefinementCtx): void {
  const refuse = (path: (string | number)[], message: string) => context.addIssue({ code: 'custom', path, message });
  const agentNamed = (name: string) => (Object.hasOwn(agents, name) ? agents[name] : undefined);
  const drafters = fusion.rungs.flatMap(({ panel }, rung) =>
    panel.map((name, place) => ({ name, path: ['fusion', 'rungs', rung, 'panel', place] })),
  );
  const seats = review.seats.map(({ agent }, place) => ({ name: agent, path: ['review', 'seats', place, 'agent'] }));
  const holders = (role: keyof Judging['roles']) =>
    roles[role].map((name, place) => ({ name, role, path: ['roles', role, place] }));
  const judges = [...holders('judge'), ...holders('validator')];

  for (const { name, path } of [...drafters, ...seats]) {
    if (!agentNamed(name))
      refuse(path, `no agent is named "${name}"; there are: ${Object.keys(agents).join(', ') || 'none'}`);
  }
  for (const { name, path } of [...judges, ...holders('writer'), ...seats]) {
    if (agentNamed(name)?.kind === 'recipes') refuse(path, `"${name}" is of the kind recipes, which can only build`);
  }
  for (const { name, role, path } of judges) {
    const twin = drafters.find((drafter) => {
      const [a, b] = [agentNamed(name), agentNamed(drafter.name)];
      return a && b && sameModel(a, b);
    });
    if (twin) {
      refuse(
        path,
        `the ${role} "${name}" is the same model as the drafter "${twin.name}"; use another, or if they do differ, give each its full model name`,
      );
    }
  }
  if (fusion.asBuilder && (drafters.length === 0 || roles.judge.length === 0)) {
    refuse(['fusion', 'asBuilder'], 'needs a panel in fusion.rungs and an agent in roles.judge');
  }
  const atOnce = parallel * Math.max(0, ...fusion.rungs.map(({ panel }) => panel.length));
  if (fusion.asBuilder && atOnce > MOST_DRAFTS_AT_ONCE) {
    refuse(
      ['parallel'],
      `with fusion.asBuilder that is ${atOnce} drafts at once, above the limit of ${MOST_DRAFTS_AT_ONCE}; lower it, or narrow the panel`,
    );
  }
}
