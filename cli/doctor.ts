import { existsSync } from 'node:fs';
import { access, constants, mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { INSTALL } from '../agents/cli.ts';
import type { AgentConfig } from '../config/agents.ts';
import { machineLockDir, pawlHome } from '../config/home.ts';
import { loadConfig } from '../config/load.ts';
import type { ConfigFile } from '../config/schema.ts';
import { findBrowser } from '../platform/browser/find.ts';
import { confinementProblem } from '../platform/confinement/index.ts';
import { gitIn } from '../platform/git/git.ts';
import { findRepository, refuseHoles } from '../platform/git/repository.ts';
import { checkedLockDir } from '../platform/locks.ts';
import { openStore } from '../platform/store/index.ts';
import { findTool } from '../platform/tools.ts';
import { connectTemporal } from '../workers/temporal.ts';
import { findTemporalCli, TEMPORAL_REMEDY } from '../workers/temporal-cli.ts';
import { printRow } from './terminal.ts';

/** `git apply --cached --3way` came with this version. */
const OLDEST_GIT = '2.32';

/** Says what it found, or throws what is missing and how to get it. */
type Check = () => string | Promise<string>;

function missing(remedy: string): never {
  throw new Error(remedy);
}

async function checkGit() {
  const version = /[\d.]+/.exec(await gitIn('/').text(['version']))?.[0] ?? '';
  const isOld = version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0;
  return isOld ? missing(`git ${version} is too old. Install ${OLDEST_GIT} or later.`) : version;
}

async function checkTemporal() {
  if (!process.env.TEMPORAL_ADDRESS)
    return findTemporalCli(pawlHome()) ?? missing(`${TEMPORAL_REMEDY} Otherwise the first run downloads it.`);
  await using temporal = await connectTemporal(pawlHome());
  return temporal.connectionOptions.address;
}

async function checkHome() {
  await mkdir(pawlHome(), { recursive: true, mode: 0o700 });
  await access(pawlHome(), constants.W_OK);
  return pawlHome();
}

/** Opening a store shows only that it can be read. */
async function checkStore() {
  const store = await openStore(pawlHome());
  const key = `doctor-${crypto.randomUUID()}`;
  await store.put(key, key);
  const found = await store.get(key);
  await store.remove(key);
  return String(found) === key
    ? store.locate('')
    : missing(`${store.locate('')} does not give back what it was given.`);
}

function checkAgent(agent: AgentConfig): string {
  if (agent.kind === 'recipes') return agent.kind;
  const variables = agent.kind === 'command' ? agent.env : [agent.apiKeyEnv];
  const unset = variables.find((name) => name && !process.env[name]?.trim());
  if (unset) missing(`${unset} is not set.`);
  if (agent.kind !== 'codex' && agent.kind !== 'claude') return agent.kind;
  const program = agent.bin ?? agent.kind;
  return findTool(program) ?? missing(`${program} is not installed. Run \`${INSTALL[agent.kind]}\`.`);
}

export async function doctor(options: { repo: string; config?: string }) {
  async function report(name: string, check: Check) {
    try {
      printRow('ok', `${name}: ${await check()}`, 'green');
    } catch (error) {
      printRow('missing', `${name}: ${(error as Error).message}`, 'red');
      process.exitCode = 1;
    }
  }

  let config: ConfigFile | undefined;
  await report('node', () => process.version);
  await report('git', checkGit);
  await report('state folder', checkHome);
  await report('store', checkStore);
  await report('machine locks', () => checkedLockDir(machineLockDir()));
  await report('temporal', checkTemporal);
  if (options.config || existsSync(join(options.repo, 'pawl.yaml')))
    await report('project', async () => {
      const repository = await findRepository(resolve(options.repo));
      const loaded = await loadConfig(repository.project, options.config && resolve(options.config));
      config = loaded.config;
      await refuseHoles(repository, config.copy);
      return loaded.file;
    });
  else printRow('note', 'There is no pawl.yaml here. `pawl init` writes one.');
  if (!config || config.fitness.lighthouse) await report('browser', findBrowser);
  if (config?.confinement.enabled === false)
    printRow('note', 'Confinement is off: agent-written code runs with your rights.');
  else
    await report('confinement', async () =>
      confinementProblem().then((reason) => (reason ? missing(reason.message) : 'works')),
    );
  for (const [name, agent] of Object.entries(config?.agents ?? {}))
    await report(`agent ${name}`, () => checkAgent(agent));
}
