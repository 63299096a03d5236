import { basename } from 'node:path';
import { execa } from 'execa';
import pLimit from 'p-limit';
import type { HostConfig, ScanConfig } from '../../config/scan.ts';
import type { ObservedFile } from '../../domain/proposals/input.ts';
import { PawlError } from '../../domain/reasons.ts';
import { maskSecrets } from '../../domain/secrets.ts';
import { Unreadable } from '../read/files.ts';
import { MOST_INPUT_BYTES, readInput, withinLimit } from '../read/input.ts';
import { parseContainers } from './containers.ts';
import type { Observation } from './snapshot.ts';

const HOSTS_AT_ONCE = 16;

const fromFile = ({ path, host }: ObservedFile): Promise<Observation> =>
  readInput(path, (text, takenAt) => ({
    host: (
      host ??
      basename(path)
        .replace(/(\.(json|jsonl|ndjson|txt))+$/i, '')
        .replace(/[^\w.-]/g, '-')
    ).toLowerCase(),
    named: host !== undefined,
    takenAt,
    ...parseContainers(text),
  }));

function commandFor({ run = 'docker ps', ssh }: HostConfig): string[] {
  const words = run.replace(/^sudo/, 'sudo -n').split(' ');
  const byCompose = words.some((word) => /^(docker-)?compose$/.test(word));
  const listing = [...words, '--all', ...(byCompose ? ['--format', 'json'] : ['--no-trunc', '--format', '{{json .}}'])];
  // The config's schema lets no quote into a word.
  return ssh ? ['ssh', '-o', 'BatchMode=yes', '--', ssh, listing.map((word) => `'${word}'`).join(' ')] : listing;
}

async function fromHost(
  name: string,
  config: HostConfig,
  cwd: string,
  cancelSignal?: AbortSignal,
): Promise<Observation> {
  const [program = '', ...args] = commandFor(config);
  const { timeout } = config;
  const result = await execa(program, args, {
    cwd,
    timeout,
    cancelSignal,
    stdin: 'ignore',
    maxBuffer: MOST_INPUT_BYTES,
    reject: false,
  });
  cancelSignal?.throwIfAborted();
  const seen = { host: name.toLowerCase(), named: true, takenAt: Date.now() };
  const failed = (why: string) => ({
    ...seen,
    failure: maskSecrets(why).slice(0, 200),
    containers: [],
    byCompose: false,
  });
  if (result.code === 'ENOENT')
    throw new PawlError('missing-tool', `scan.hosts.${name} needs ${program}, which is not installed.`);
  if (result.timedOut) return failed(`nothing came in ${timeout / 1000} s`);
  if (result.failed) return failed(result.stderr.trim().split('\n').at(-1) || `${program} failed`);
  try {
    return { ...seen, ...parseContainers(withinLimit(result.stdout)) };
  } catch (error) {
    if (error instanceof Unreadable) return failed(error.message);
    throw error;
  }
}

/** One observation a host. Files of one host add up, and a host that has a file is not asked. */
export async function observe(
  files: ObservedFile[],
  { hosts }: ScanConfig,
  cwd: string,
  signal?: AbortSignal,
): Promise<Observation[]> {
  const read = Map.groupBy(await pLimit(1).map(files, fromFile), ({ host }) => host);
  const observations = [...read].map(
    ([host, parts]): Observation => ({
      host,
      named: parts.some(({ named }) => named),
      takenAt: Math.min(...parts.map(({ takenAt }) => takenAt)),
      containers: parts.flatMap(({ containers }) => containers),
      byCompose: parts.every(({ byCompose }) => byCompose),
      isCluster: parts.some(({ isCluster }) => isCluster),
    }),
  );
  const unread = Object.entries(hosts).filter(([name, { run, ssh }]) => (run ?? ssh) && !read.has(name.toLowerCase()));
  const asked = await pLimit(HOSTS_AT_ONCE).map(unread, ([name, host]) => fromHost(name, host, cwd, signal));
  return [...observations, ...asked].sort((a, b) => a.host.localeCompare(b.host));
}
