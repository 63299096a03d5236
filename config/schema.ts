import { z } from 'zod';
import { AgentConfig } from './agents.ts';
import { BehaviourConfig } from './behaviour.ts';
import { BudgetConfig } from './budget.ts';
import { ConfinementConfig } from './confinement.ts';
import { FitnessConfig } from './fitness.ts';
import { FusionConfig } from './fusion.ts';
import { checkJudging } from './judging.ts';
import { NotifyConfig } from './notify.ts';
import { PublishConfig } from './publish.ts';
import { ReviewConfig } from './review.ts';
import { ScanConfig } from './scan.ts';
import { ScopeConfig } from './scope.ts';
import { command, duration, listOf, projectPath } from './values.ts';

const role = listOf(z.string(), 20).default([]);

/** What `pawl.yaml` may hold. */
export const ConfigFile = z
  .strictObject({
    goal: z.string().max(20_000).optional().describe('What builders should aim for, in your words'),
    scope: ScopeConfig.prefault({}),
    copy: listOf(projectPath).default([]).describe('Paths that git does not hold, copied in before each build'),
    setup: command.optional().describe('Installs dependencies; runs once for each state of the lockfiles'),
    build: command.optional(),
    checks: listOf(command).default([]).describe('Commands that must pass after the build'),
    stepTimeout: duration.prefault('15m').describe('The limit for setup, the build and each check'),
    fitness: FitnessConfig.prefault({}),
    behaviour: BehaviourConfig.prefault({}),
    confinement: ConfinementConfig.prefault({}),
    agents: z.record(z.string(), AgentConfig).default({}),
    roles: z.strictObject({ builder: role, judge: role, writer: role, validator: role, analyst: role }).prefault({}),
    fusion: FusionConfig.prefault({}),
    review: ReviewConfig.prefault({}),
    scan: ScanConfig.prefault({}),
    publish: PublishConfig.prefault({}),
    notify: NotifyConfig.prefault({}),
    budget: BudgetConfig.prefault({}),
    parallel: z.int().min(1).max(32).default(2).describe('How many candidates are under way at once'),
    approval: z.strictObject({ expires: duration.prefault('14d') }).prefault({}),
  })
  .superRefine(({ agents, roles }, context) => {
    const known = Object.keys(agents).join(', ') || 'none';
    for (const [name, list] of Object.entries(roles))
      for (const [index, agent] of list.entries())
        if (!Object.hasOwn(agents, agent))
          context.addIssue({
            code: 'custom',
            path: ['roles', name, index],
            message: `no agent is named "${agent}" (agents: ${known})`,
          });
  })
  .superRefine(checkJudging);
export type ConfigFile = z.infer<typeof ConfigFile>;

/** A run's config: the file, and the files that judge a candidate, as found in the starting commit. */
export type Config = ConfigFile & { judges: { configFile?: string; scripts: string[] } };
