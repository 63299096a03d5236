import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { ConfinementConfig } from '../../config/confinement.ts';
import { PawlError } from '../../domain/reasons.ts';
import { accessOf } from './access.ts';
import { filesRunBy, withUsersScripts } from './commands.ts';
import { inheritedSettings, proxyVariables, variablesNamed } from './environment.ts';
import { corepackVersions, downloadVariables, furnishHome, seedCorepack } from './home.ts';
import type { Witness } from './network.ts';
import { expandHome, follow, realPaths, type Trail, within } from './paths.ts';
import type { Plan } from './sandbox.ts';
import { createToolchains, SYSTEM } from './toolchains.ts';
import type { Step } from './types.ts';

export interface PlannerOptions {
  config: ConfinementConfig;
  /** Folders that no step may read, whatever lies on PATH. A step's checkout may be inside one. */
  hidden: string[];
}

/** Runtimes size their thread pools and heaps by these. */
const HARDWARE = ['/sys/devices/system/cpu', '/sys/fs/cgroup'];

const trails = (paths: string[]) => paths.flatMap((path) => follow(path) ?? []);

function granted(config: ConfinementConfig, key: 'read' | 'write'): Trail[] {
  return config[key].map((path) => {
    const trail = follow(expandHome(path));
    if (trail) return trail;
    const advice = 'Create it, or take it out.';
    throw new PawlError('bad-config', `confinement.${key} names ${path}, which does not exist. ${advice}`);
  });
}

/** Decides what each step may see and reach. The machine's toolchains are looked for once. */
export function createPlanner({ config, hidden }: PlannerOptions) {
  const inherited = inheritedSettings();
  const toolchains = createToolchains(realPaths(hidden));
  const always = [
    ...trails([...SYSTEM, ...HARDWARE, ...toolchains.onPath(), ...inherited.readable, ...corepackVersions()]),
    ...granted(config, 'read'),
  ];

  return async (step: Step, temp: string, witness: Witness, port?: number): Promise<Plan> => {
    const { checkout, readOnly, readable = [], writable = [] } = step;
    const command = typeof step.command === 'string' ? withUsersScripts(step.command) : step.command;
    const { downloads } = checkout;
    const isSetup = step.kind === 'setup';
    await mkdir(join(temp, 'tmp'));
    await furnishHome(join(temp, 'home'), inherited.npm);
    if (isSetup || !downloads) await seedCorepack(downloads ?? join(temp, 'home'));

    // A symlink in the checkout is the agent's, and must not decide what else gets mounted.
    const own = realPaths([checkout.root]);
    const isOwn = (path: string) => own.some((root) => within(path, root));
    const unsteered = (paths: string[]) => trails(paths).filter(({ links }) => !links.some(([link]) => isOwn(link)));
    const scripts = filesRunBy(command).filter((path) => unsteered([path]).some(({ real }) => !isOwn(real)));
    const kept = downloads ? [downloads] : [];
    const [grants, closed] = [granted(config, 'write'), realPaths(hidden)];
    // A read-only mount of a file that a command names would cover what the user has granted.
    const isGranted = ({ real }: Trail) =>
      grants.some((grant) => within(real, grant.real)) && !closed.some((dir) => within(real, dir));
    const named = unsteered(readable);
    const access = accessOf(step, config, inherited.registries);
    return {
      // Through a shell, a missing program is status 127 and one wording in every sandbox.
      argv: ['/bin/sh', '-c', ...(typeof command === 'string' ? [command] : ['exec "$@"', 'sh', ...command])],
      cwd: checkout.dir,
      env: ({ home, tmp, proxy }) => ({
        ...inherited.env,
        ...downloadVariables(downloads ?? home),
        ...variablesNamed(config.env),
        ...(proxy && proxyVariables(proxy)),
        HOME: home,
        TMPDIR: tmp,
        ...(port && { PORT: `${port}` }),
        ...step.env,
        ...step.secrets,
      }),
      temp,
      read: [
        ...always,
        ...unsteered([checkout.root, ...checkout.readable, ...kept, ...scripts.flatMap(toolchains.file)]),
        ...named,
      ],
      write: [
        ...unsteered([...(readOnly ? [] : own), ...(isSetup ? kept : []), ...writable]),
        ...grants,
        ...named.filter(isGranted),
      ],
      hidden: closed,
      access: access && { ...access, witness },
      port,
      maxProcesses: config.maxProcesses,
    };
  };
}
