import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { ConfinementConfig } from '../../config/confinement.ts';
import { PawlError } from '../../domain/reasons.ts';
import { targetOf } from './addresses.ts';
import { inheritedSettings, proxyVariables, variablesNamed } from './environment.ts';
import { furnishHome } from './home.ts';
import { expandHome, follow, realPaths, type Trail } from './paths.ts';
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
    throw new PawlError(
      'bad-config',
      `confinement.${key} names ${path}, which does not exist. Create it, or take it out.`,
    );
  });
}

/** Decides what each step may see and reach. The machine's toolchains are looked for once. */
export function createPlanner({ config, hidden }: PlannerOptions) {
  const inherited = inheritedSettings();
  const toolchains = createToolchains(realPaths(hidden));
  const always = [
    ...trails([...SYSTEM, ...HARDWARE, ...toolchains.onPath(), ...inherited.readable]),
    ...granted(config, 'read'),
  ];
  const networked: Step['kind'][] = ['agent', 'setup', ...config.network];

  return async (step: Step, temp: string, port?: number): Promise<Plan> => {
    const { command, checkout, readOnly, readable = [], writable = [] } = step;
    await Promise.all([mkdir(join(temp, 'tmp')), furnishHome(join(temp, 'home'), inherited.npm)]);
    const outside = networked.includes(step.kind);
    const endpoints = [...config.endpoints, ...(step.endpoints ?? []), ...(outside ? inherited.registries : [])];
    return {
      // Through a shell, a missing program is status 127 and one wording in every sandbox.
      argv: ['/bin/sh', '-c', ...(typeof command === 'string' ? [command] : ['exec "$@"', 'sh', ...command])],
      cwd: checkout.dir,
      env: ({ home, tmp, proxy }) => ({
        ...inherited.env,
        ...variablesNamed(config.env),
        ...(proxy && proxyVariables(proxy)),
        HOME: home,
        TMPDIR: tmp,
        ...(port && { PORT: `${port}` }),
        ...step.env,
        ...step.secrets,
      }),
      temp,
      read: [...always, ...trails([checkout.root, ...checkout.readable, ...readable, ...toolchains.namedBy(command)])],
      write: [...trails([...(readOnly ? [] : [checkout.root]), ...writable]), ...granted(config, 'write')],
      hidden: realPaths(hidden),
      access: outside || endpoints.length > 0 ? { outside, endpoints: endpoints.map(targetOf) } : undefined,
      port,
    };
  };
}
