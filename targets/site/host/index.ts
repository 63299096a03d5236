import { stat } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { hostOf, type SiteConfig } from '../../../config/lighthouse.ts';
import { PawlError } from '../../../domain/reasons.ts';
import { serveLogged } from '../../../platform/checkouts/step.ts';
import { listen } from '../../../platform/confinement/sockets.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import type { Run } from '../../../platform/runs/run.ts';
import { readScript } from '../journey.ts';
import { openOutside } from '../outside/index.ts';
import { type Site, siteConfig } from '../tab.ts';
import { ownCertificate } from './certificate.ts';
import { createCompressor } from './compress.ts';
import { folderAnswerer, resolveInside, servableFile } from './folder.ts';
import { answering, createFront } from './front.ts';
import { createLink } from './link.ts';
import type { Answerer } from './messages.ts';
import { readRules } from './rule-files.ts';
import { following, type HostRules, type Rule, withoutRewrites } from './rules.ts';
import { upstreamAt } from './upstream.ts';

/** A server lives for one comparison, whose own limits end it long before this. */
const SERVER_LIFETIME_MS = 6 * 60 * 60_000;

/** A build on its host. */
export interface Hosted extends AsyncDisposable {
  site: Site;
  /** The project's rules that are not followed, and why files of other hosts did not load. */
  warnings(): string[];
  /** Sets how the next visit is served. Until then nothing is paced, and nothing is written to a backend. */
  prepare(visit: { paced: boolean; writes: boolean }): void;
  /** How many files have come from other hosts, and not from the run's recording. */
  fetches(): number;
  /** The hosts that its pages were kept from, because the starting commit's have not used them. */
  refused: ReadonlySet<string>;
  /** Throws a page's failure on, with the log of a `start` server. */
  blame(error: unknown): Promise<never>;
}

async function serveFiles(
  { dir, root }: Checkout,
  { serve, fallback }: SiteConfig,
  rules: HostRules,
): Promise<Answerer> {
  const folder = { dir: join(dir, serve ?? '.'), root };
  const real = await resolveInside(root, folder.dir);
  if (!real || !(await stat(real)).isDirectory()) {
    throw new PawlError(
      'unmeasurable',
      `The checkout has no folder ${serve} to serve. Set \`build\` to the command that makes it, or correct fitness.lighthouse.serve.`,
    );
  }
  if (fallback && !(await servableFile(folder, fallback))) {
    throw new PawlError(
      'unmeasurable',
      `There is no file ${fallback} in ${serve}. Correct fitness.lighthouse.fallback.`,
    );
  }
  return folderAnswerer(folder, rules);
}

/** Only for pages. A missing script or image stays a 404: as HTML with status 200, it would go unnoticed. */
const fallbackRule = (file: string): Rule => ({
  path: /^/,
  conditions: [{ type: 'header', key: 'accept', value: /text\/html/, wanted: true }],
  route: { to: `/${file.split('/').map(encodeURIComponent).join('/')}`, force: false },
});

/** Serves a built checkout as `fitness.lighthouse` says, until disposed. */
export async function hostSite(run: Run, checkout: Checkout, signal?: AbortSignal): Promise<Hosted> {
  const config = siteConfig(run);
  const host = hostOf(config);
  const login = config.login ? await readScript(run, config.login, 'fitness.lighthouse.login') : undefined;
  const project = await readRules(checkout, config.serve);
  const rules = config.start ? withoutRewrites(project.rules) : [...project.rules];
  if (config.fallback) rules.push(fallbackRule(config.fallback));
  const certificate = await ownCertificate();
  const link = createLink();
  let writes = false;

  await using stack = new AsyncDisposableStack();
  const step = { kind: 'server', checkout, timeoutMs: SERVER_LIFETIME_MS, signal } as const;
  const server = config.start && stack.use(await serveLogged(run, { ...step, command: config.start }));
  const upstream = server && upstreamAt(server.origin, host);
  const own = upstream ? upstream.answer : await serveFiles(checkout, config, project);
  const isStart = checkout.commit === run.start;
  const outside = stack.use(await openOutside(run, { isStart, writes: () => writes, certificate, link }));

  const answer = following(rules, own, outside.answer);
  const compress = createCompressor(host.compression);
  const listener = answering(async (ask) => compress(ask, await answer(ask)), link);
  const front = createFront(host, certificate, listener);
  if (upstream) front.on('upgrade', upstream.upgrade);
  stack.use(await listen(front, { host: '127.0.0.1', port: 0 }));
  const { port } = front.address() as AddressInfo;

  const resources = stack.move();
  return {
    site: {
      origin: `${host.https ? 'https' : 'http'}://localhost:${port}`,
      ports: server ? [port, Number(new URL(server.origin).port)] : [port],
      proxy: outside.origin,
      cert: certificate.cert,
      login: login && { script: login, switch: outside.loginSwitch },
    },
    warnings: () => [...project.warnings, ...outside.causes()],
    prepare(visit) {
      link.restart(visit);
      ({ writes } = visit);
    },
    refused: outside.refused,
    blame: server ? server.blame : (error) => Promise.reject(error),
    fetches: outside.fetches,
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
