import { join } from 'node:path';
import type { AgentOf } from '../config/agents.ts';
import type { Config } from '../config/schema.ts';
import { Outcome, type RecipeJob } from '../domain/recipes.ts';
import { packagesAround } from '../platform/confinement/paths.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { type AgentCall, type AgentResult, failed, failure } from '../platform/plugins/agent.ts';
import { processFailure } from './failures.ts';

const usage = { tokens: 0, costUsd: 0 };

const PACKAGES = packagesAround(PACKAGE_ROOT);
const OWN_PARTS = ['package.json', 'node_modules', 'dist', 'platform', 'targets', 'config', 'domain'];
/** pawl's code and libraries. Its clone is not named whole: that may be the user's repository, which stays hidden. */
const INSTALLATION = PACKAGES ? [PACKAGES] : OWN_PARTS.map((name) => join(PACKAGE_ROOT, name));

/** Applies the most promising recipe that has not been tried. It parses untrusted files, so it does so confined. */
export async function runRecipes(agent: AgentOf<'recipes'>, call: AgentCall): Promise<AgentResult> {
  const { run, facts, recipes, checkout, signal } = call;
  if (!facts || !recipes) {
    const message =
      "recipes follow Lighthouse's audits, so they build only in `evolve`, with `fitness.lighthouse` set. For a hypothesis or a task, name a coding agent in roles.builder";
    return failed(failure('agent-unavailable', message), '', usage);
  }
  using _busy = await run.machine.busy(signal);
  const step = await run.confinement.run({
    kind: 'recipe',
    command: [process.execPath, recipes],
    checkout,
    readable: INSTALLATION,
    stdin: JSON.stringify({ config: run.config, ...facts } satisfies RecipeJob<Config>),
    parsed: true,
    timeoutMs: agent.timeout,
    signal,
  });
  if (step.exitCode !== 0) return failed(processFailure(step, step.stderr, agent.timeout), step.stderr, usage);

  const { summary, notes } = Outcome.parse(JSON.parse(step.stdout));
  const transcript = notes.join('\n');
  if (summary === null) return { status: 'exhausted', transcript, usage };
  return { status: 'answered', text: `${summary}\n\n${transcript}`, transcript, usage };
}
