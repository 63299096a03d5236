import { readFile } from 'node:fs/promises';
import { getTransformedRoutes, type HasField, type RouteWithSrc } from '@vercel/routing-utils';
import { PawlError } from '../../../domain/reasons.ts';
import type { Condition, HostRules, Rule } from './rules.ts';

function conditionsOf(fields: HasField = [], wanted: boolean): Condition[] {
  return fields.map((field) => {
    const { type, value = '.*' } = field;
    if (typeof value !== 'string') throw new RangeError('pawl follows only conditions whose value is a text');
    return { type, key: 'key' in field ? field.key : type, value: new RegExp(`^(?:${value})$`), wanted };
  });
}

function ruleOf(route: RouteWithSrc, force: boolean): Rule {
  const { Location, location = Location, ...headers } = route.headers ?? {};
  // In the older `routes`, a destination may lack its slash.
  const to = location ?? route.dest?.replace(/^(?!\/|https?:)/, '/');
  return {
    path: new RegExp(route.src, route.caseSensitive ? '' : 'i'),
    conditions: [...conditionsOf(route.has, true), ...conditionsOf(route.missing, false)],
    headers,
    route: route.continue ? undefined : { to, status: route.status, force },
  };
}

async function routesIn(file: string) {
  try {
    const { routes, error } = getTransformedRoutes(JSON.parse(new TextDecoder().decode(await readFile(file))));
    if (error) throw error;
    return routes ?? [];
  } catch (error) {
    throw new PawlError('unmeasurable', `vercel.json cannot be read: ${(error as Error).message}`);
  }
}

/** The rules in `vercel.json`, as Vercel's own library orders them: those after `filesystem` yield to a file. */
export async function vercelRules(file: string): Promise<HostRules> {
  const found: HostRules = { rules: [], warnings: [] };
  let phase = 'first';
  for (const route of await routesIn(file)) {
    if ('handle' in route) phase = route.handle;
    else if (phase === 'first' || phase === 'filesystem') {
      try {
        found.rules.push(ruleOf(route, phase === 'first'));
      } catch (error) {
        found.warnings.push(`The rule for ${route.src} in vercel.json is not followed: ${(error as Error).message}.`);
      }
    }
  }
  return found;
}
