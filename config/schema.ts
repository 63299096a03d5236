import { z } from 'zod';
import { AgentConfig } from './agents.ts';
import { BehaviourConfig } from './behaviour.ts';
import { BudgetConfig } from './budget.ts';
import { ConfinementConfig } from './confinement.ts';
import { FitnessConfig, metricsOf } from './fitness.ts';
import { FusionConfig } from './fusion.ts';
import { NotifyConfig } from './notify.ts';
import { PublishConfig } from './publish.ts';
import { ReviewConfig } from './review.ts';
import { checkRoles } from './roles.ts';
import { ScanConfig } from './scan.ts';
import { ScopeConfig } from './scope.ts';
import { command, duration, listOf, projectPath, rule } from './values.ts';

const MOST_AGENTS = 100;

const role = listOf(z.string(), 20).default([]);

/** A target on a metric that nothing measures would never be reached, and nobody would be told. */
const checkTarget = rule<{ budget: { target: object }; fitness: FitnessConfig }>(({ budget, fitness }, refuse) => {
  const measured = [...new Set(metricsOf(fitness).map(({ metric }) => metric))];
  for (const name of Object.keys(budget.target).filter((name) => !measured.includes(name)))
    refuse(['budget', 'target', name], `no such metric is measured (metrics: ${measured.join(', ') || 'none'})`);
});

/** What `pawl.yaml` may hold. */
export const ConfigFile = z
  .strictObject({
    goal: z.string().max(20_000).optional().describe('What builders should aim for, in your words'),
    scope: ScopeConfig.prefault({}).describe('What a candidate may change'),
    copy: listOf(projectPath).default([]).describe('Paths that git does not hold, copied in before each build'),
    setup: command.optional().describe('Installs dependencies; runs again when a file that it read changes'),
    build: command.optional().describe('Builds the project, without a network'),
    checks: listOf(command).default([]).describe('Commands that must pass after the build'),
    stepTimeout: duration.prefault('15m').describe('The limit for setup, the build and each check'),
    fitness: FitnessConfig.prefault({}).describe(
      'What is measured: Lighthouse, a command that prints numbers, or both',
    ),
    behaviour: BehaviourConfig.prefault({}).describe(
      'The gate that compares what a faster site does with what the original did',
    ),
    confinement: ConfinementConfig.prefault({}).describe('What builds, checks and agents may see and reach'),
    agents: z
      .record(z.string(), AgentConfig)
      .refine((agents) => Object.keys(agents).length <= MOST_AGENTS, `has more than the limit of ${MOST_AGENTS} agents`)
      .default({})
      .describe('The agents, under names of your choice'),
    roles: z
      .strictObject({
        builder: role.describe('Drafts the candidates of `evolve` and `try --hypothesis`'),
        judge: role.describe('Compares the drafts of a fusion'),
        writer: role.describe('Writes the synthesis of the drafts'),
        validator: role.describe('Checks the winner of a fusion'),
        analyst: role.describe('Adds findings to a scan'),
      })
      .prefault({})
      .describe('Which agents do what: best first, and the rest are fallbacks'),
    fusion: FusionConfig.prefault({}).describe('The panel of `fuse`'),
    review: ReviewConfig.prefault({}).describe('The quorum of reviewers'),
    scan: ScanConfig.prefault({}).describe('What `scan` reads'),
    publish: PublishConfig.prefault({}).describe('Where `publish` opens a draft pull request'),
    notify: NotifyConfig.prefault({}).describe('The webhook that hears when something waits or a run fails'),
    budget: BudgetConfig.prefault({}).describe('The loop stops at the first of these'),
    parallel: z.int().min(1).max(32).default(2).describe('How many candidates are under way at once'),
    approval: z
      .strictObject({ expires: duration.prefault('14d').describe('How long a result or a proposal waits') })
      .prefault({})
      .describe('The wait for a person'),
  })
  .superRefine(checkRoles)
  .superRefine(checkTarget, { when: ({ issues }) => issues.length === 0 });
export type ConfigFile = z.infer<typeof ConfigFile>;

/** A run's config: the file, and the files that check a candidate. Stored runs have those under `judges`. */
export type Config = ConfigFile & {
  judges: {
    configFile?: string;
    scripts: string[];
    /** Files and globs that a check runs as tests. A run that an older pawl began has none. */
    tests?: string[];
  };
};
