import { type Header, parseAllHeaders } from '@netlify/headers-parser';
import { parseAllRedirects } from '@netlify/redirect-parser';
import { z } from 'zod';
import { PawlError } from '../../../domain/reasons.ts';
import type { Condition, HostRules, Rule } from './rules.ts';

const Redirect = z.object({
  host: z.string().optional(),
  path: z.string(),
  to: z.string(),
  status: z.number().default(301),
  force: z.coerce.boolean(),
  query: z.record(z.string(), z.coerce.string()),
  conditions: z.record(z.string(), z.unknown()),
});

/** A trailing slash makes no difference, `:name` is one segment, and `*` is the rest. */
function patternOf(path: string): { pattern: RegExp; names: string[] } {
  const names: string[] = [];
  const source = path.replace(/\/$/, '').replace(/\/\*$|\*|(?<=\/):(\w+)|[^*/]+/g, (part, name) => {
    if (!name && !part.endsWith('*')) return RegExp.escape(part);
    names.push(name ?? 'splat');
    if (name) return '([^/]+)';
    return part === '*' ? '(.*)' : '(?:/(.*))?';
  });
  return { pattern: new RegExp(`^${source}/?$`), names };
}

function redirectRule({ host, path, to, status, force, query, conditions }: z.infer<typeof Redirect>): Rule[] {
  // pawl's visitor is on no domain of the project's, and has no country, language or role.
  const { Cookie, cookie = Cookie, ...aboutVisitor } = conditions;
  if (host || Object.keys(aboutVisitor).length > 0) return [];
  const { pattern, names } = patternOf(path);
  const placeholders = new Map(names.map((name, index) => [name, `$${index + 1}`]));
  const asked = Object.entries(query).map(([key, value]): Condition => {
    const isPlaceholder = /^:[a-z_]\w*$/i.test(value);
    if (isPlaceholder) placeholders.set(value.slice(1), `$${value.slice(1)}`);
    const source = isPlaceholder ? `(?<${value.slice(1)}>.*)` : RegExp.escape(value);
    return { type: 'query', key, value: new RegExp(`^${source}$`), wanted: true };
  });
  const route = {
    to: to.replace(/:(\w+)/g, (whole, name) => placeholders.get(name) ?? whole),
    status,
    force,
    dropsQuery: asked.length > 0,
  };
  if (cookie === undefined) return [{ path: pattern, conditions: asked, route }];
  return [cookie].flat().map((key) => ({
    path: pattern,
    conditions: [...asked, { type: 'cookie', key: String(key), value: /^/, wanted: true }],
    route,
  }));
}

/** Cloudflare lets a block begin with a whole address. Netlify's parser reads that line as a header of the block above. */
function headerRule({ forRegExp, values }: Header): Rule {
  const all = Object.entries(values);
  const end = all.findIndex(([name]) => /^https?$/.test(name));
  return { path: forRegExp, conditions: [], headers: Object.fromEntries(end < 0 ? all : all.slice(0, end)) };
}

/** The rules in `_redirects`, `_headers` and `netlify.toml`, each given by its path if it is there. */
export async function netlifyRules(files: { redirects?: string; headers?: string; toml?: string }): Promise<HostRules> {
  const shared = { netlifyConfigPath: files.toml, minimal: false };
  const [routes, headers] = await Promise.all([
    parseAllRedirects({ ...shared, redirectsFiles: files.redirects ? [files.redirects] : [], configRedirects: [] }),
    parseAllHeaders({ ...shared, headersFiles: files.headers ? [files.headers] : [], configHeaders: [] }),
  ]);
  const errors = [...routes.errors, ...headers.errors].map(({ message }) => String(message).replace(/\s+/g, ' '));
  // Netlify deploys in spite of a faulty rule, but not with a config that it cannot read.
  const fatal = errors.find((message) => message.startsWith('Could not parse configuration file'));
  if (fatal) throw new PawlError('unmeasurable', `netlify.toml cannot be read. ${fatal}`);
  const redirects = routes.redirects.flatMap((redirect) => Redirect.safeParse(redirect).data ?? []);
  return {
    rules: [...redirects.flatMap(redirectRule), ...(headers.headers as Header[]).map(headerRule)],
    warnings: errors.map((message) => `A rule for the host is not followed. ${message}`),
  };
}
