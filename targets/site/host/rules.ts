import { createContext, Script } from 'node:vm';
import { type Answer, type Answerer, type Ask, discard, plainText } from './messages.ts';

/** Something that a request must have, or lack. */
export interface Condition {
  type: 'query' | 'header' | 'cookie' | 'host';
  key: string;
  value: RegExp;
  wanted: boolean;
}

/** One of a project's rules for its host. In its texts, `$1` and `$name` stand for what the patterns caught. */
export interface Rule {
  path: RegExp;
  conditions: Condition[];
  headers?: Record<string, string>;
  route?: {
    /** A path or an address; by default the request's own. With a status of 3xx the browser is sent there. */
    to?: string;
    status?: number;
    /** Whether it applies although the site has something at that path. */
    force: boolean;
    /** Otherwise the request's query goes along, unless `to` has one. */
    dropsQuery?: boolean;
  };
}

export interface HostRules {
  rules: Rule[];
  /** Rules that are not followed, each with the reason. */
  warnings: string[];
  /** Whether `/docs` is served as it is asked for. Otherwise it redirects to `/docs/`. */
  leavesSlashAlone?: boolean;
}

type Route = NonNullable<Rule['route']>;

/** A candidate can write the patterns, and one that backtracks without end must not stop the worker. */
const LONGEST_MATCH_MS = 3000;

function subjectOf({ type, key }: Condition, { url, headers }: Ask): string | undefined {
  if (type === 'host') return url.hostname;
  if (type === 'query') return url.searchParams.get(key) ?? undefined;
  if (type === 'header') return headers[key.toLowerCase()]?.toString();
  const cookie = headers.cookie?.split(/;\s*/).find((pair) => pair.startsWith(`${key}=`));
  return cookie?.slice(key.length + 1);
}

/** The rule with its texts filled in, if it applies. */
function match(rule: Rule, ask: Ask): Rule[] {
  const found = rule.path.exec(ask.url.pathname);
  if (!found) return [];
  const caught = new Map<string, string | undefined>(Object.entries({ ...[...found], ...found.groups }) as never);
  for (const condition of rule.conditions) {
    const subject = subjectOf(condition, ask);
    const met = subject === undefined ? null : condition.value.exec(subject);
    if (Boolean(met) !== condition.wanted) return [];
    for (const [name, value] of Object.entries({ [condition.key]: subject, ...met?.groups })) caught.set(name, value);
  }
  const fill = (text: string) =>
    text.replace(/\$(\d+|\w+)/g, (whole, name) => (caught.has(name) ? (caught.get(name) ?? '') : whole));
  const headers = Object.entries(rule.headers ?? {}).map(([name, value]) => [name.toLowerCase(), fill(value)]);
  const route = rule.route && { ...rule.route, to: rule.route.to && fill(rule.route.to) };
  return [{ ...rule, headers: Object.fromEntries(headers), route }];
}

function createMatcher(rules: Rule[]): (ask: Ask) => Rule[] | 'too slow' {
  if (rules.length === 0) return () => [];
  const [script, context] = [new Script('work()'), createContext()];
  let tooSlow = false;
  return (ask) => {
    context.work = () => rules.flatMap((rule) => match(rule, ask));
    try {
      if (!tooSlow) return script.runInContext(context, { timeout: LONGEST_MATCH_MS });
    } catch {
      tooSlow = true;
    }
    return 'too slow';
  };
}

const isRedirect = (status = 200) => status >= 300 && status < 400;

/** On a host, rewrites lead to the project's server as a function. Here that server answers every path by itself. */
export const withoutRewrites = (rules: Rule[]): Rule[] =>
  rules.map((rule) =>
    isRedirect(rule.route?.status) || /^https?:/.test(rule.route?.to ?? '') ? rule : { ...rule, route: undefined },
  );

/** Puts rules in front of a site. `outside` answers what a rule hands to another host. */
export function following(rules: Rule[], site: Answerer, outside: Answerer): Answerer {
  const matching = createMatcher(rules);

  /** A rewrite names a page, and the browser must not be sent to that page's folder. */
  async function rewritten(ask: Ask): Promise<Answer> {
    const answer = await site(ask);
    const folder = new URL(`${ask.url.pathname}/${ask.url.search}`, ask.url);
    const isFolder = answer.status === 301 && answer.headers.location === folder.pathname + folder.search;
    return isFolder ? site({ ...ask, url: folder }) : answer;
  }

  /** Undefined for a rewrite to something that pawl does not have, such as one of the host's functions. */
  async function take({ to, status = 200, dropsQuery }: Route, ask: Ask): Promise<Answer | undefined> {
    const url = new URL(to ?? ask.url, ask.url);
    if (!dropsQuery) url.search ||= ask.url.search;
    const isOwn = url.origin === ask.url.origin;
    if (isRedirect(status))
      return { status, headers: { location: isOwn ? url.href.slice(url.origin.length) : url.href } };
    const answer = await (isOwn ? rewritten : outside)({ ...ask, url });
    if (status !== 200) return { ...answer, status };
    return isOwn && answer.status === 404 ? discard(answer) : answer;
  }

  async function route(matched: Rule[], ask: Ask): Promise<Answer> {
    const routes = matched.flatMap((rule) => rule.route ?? []);
    const [first] = routes;
    if (first?.force) return (await take(first, ask)) ?? site(ask);
    const own = await site(ask);
    const chosen = own.status === 404 ? first : routes.find(({ force }) => force);
    const taken = chosen && (await take(chosen, ask));
    if (taken) discard(own);
    return taken ?? own;
  }

  return async (ask) => {
    const matched = matching(ask);
    if (matched === 'too slow') return plainText(500, "A pattern in the host's rules takes too long to match.");
    const answer = await route(matched, ask);
    return { ...answer, headers: Object.assign({ ...answer.headers }, ...matched.map(({ headers }) => headers)) };
  };
}
