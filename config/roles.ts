import { sameModel } from '../domain/quorum/models.ts';
import type { AgentConfig } from './agents.ts';
import type { FusionConfig } from './fusion.ts';
import type { ReviewConfig } from './review.ts';
import { rule } from './values.ts';

/** Their steps leave in one workflow task, which must fit gRPC's 4 MB. */
const MOST_DRAFTS_AT_ONCE = 64;

interface AgentSettings {
  agents: Record<string, AgentConfig>;
  roles: Record<'judge' | 'writer' | 'validator', string[]>;
  fusion: FusionConfig;
  review: ReviewConfig;
  parallel: number;
}

/** The rules that span `agents`, `roles`, `fusion` and `review`. */
export const checkRoles = rule<AgentSettings>(({ agents, roles, fusion, review, parallel }, refuse) => {
  const agentNamed = (name: string) => (Object.hasOwn(agents, name) ? agents[name] : undefined);
  const known = Object.keys(agents).join(', ') || 'none';
  const holders = Object.entries(roles).flatMap(([role, names]) =>
    names.map((name, place) => ({ name, role, path: ['roles', role, place] })),
  );
  const inRoles = (...wanted: string[]) => wanted.flatMap((one) => holders.filter(({ role }) => role === one));
  const drafters = fusion.rungs.flatMap(({ panel }, rung) =>
    panel.map((name, place) => ({ name, path: ['fusion', 'rungs', rung, 'panel', place] })),
  );
  const seats = review.seats.map(({ agent }, place) => ({ name: agent, path: ['review', 'seats', place, 'agent'] }));

  for (const { name, path } of holders)
    if (!agentNamed(name)) refuse(path, `no agent is named "${name}" (agents: ${known})`);
  for (const { name, path } of [...drafters, ...seats])
    if (!agentNamed(name)) refuse(path, `no agent is named "${name}"; there are: ${known}`);
  for (const { name, path } of [...inRoles('judge', 'validator', 'writer'), ...seats])
    if (agentNamed(name)?.kind === 'recipes') refuse(path, `"${name}" is of the kind recipes, which can only build`);
  for (const { name, role, path } of inRoles('judge', 'validator')) {
    const twin = drafters.find((drafter) => {
      const [a, b] = [agentNamed(name), agentNamed(drafter.name)];
      return a && b && sameModel(a, b);
    });
    const advice = 'use another, or if they do differ, give each its full model name';
    if (twin) refuse(path, `the ${role} "${name}" is the same model as the drafter "${twin.name}"; ${advice}`);
  }

  if (!fusion.asBuilder) return;
  if (drafters.length === 0 || roles.judge.length === 0)
    refuse(['fusion', 'asBuilder'], 'needs a panel in fusion.rungs and an agent in roles.judge');
  const atOnce = parallel * Math.max(0, ...fusion.rungs.map(({ panel }) => panel.length));
  const excess = `that is ${atOnce} drafts at once, above the limit of ${MOST_DRAFTS_AT_ONCE}`;
  if (atOnce > MOST_DRAFTS_AT_ONCE)
    refuse(['parallel'], `with fusion.asBuilder ${excess}; lower it, or narrow the panel`);
});
