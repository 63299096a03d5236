import type { ConfinementConfig } from '../../config/confinement.ts';
import { authority, targetOf } from './addresses.ts';
import { modelUrls, variablesNamed } from './environment.ts';
import type { Access } from './network.ts';
import type { Step } from './types.ts';

/** What a step may reach; undefined if it has no network at all. `registries` may be on a private network. */
export function accessOf(step: Step, config: ConfinementConfig, registries: string[]): Access | undefined {
  const { kind, hosts } = step;
  const models = kind === 'agent' ? modelUrls({ ...variablesNamed(config.env), ...step.secrets }) : [];
  const endpoints = [...config.endpoints, ...(step.endpoints ?? []), ...models].map(targetOf);

  if (config.network.some((open) => open === kind) || (kind === 'setup' && !hosts))
    return { outside: true, endpoints: [...endpoints, ...registries.map(targetOf)] };
  if (hosts) {
    const used = registries.map(targetOf).filter((registry) => hosts.includes(authority(registry)));
    const rule = "a candidate's setup reaches only the hosts that the start's did";
    return { outside: false, endpoints: [...endpoints, ...used], hosts, rule };
  }
  if (kind === 'agent') return { outside: false, endpoints, rule: 'an agent reaches only its model' };
  return endpoints.length > 0 ? { outside: false, endpoints } : undefined;
}
