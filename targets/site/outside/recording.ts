import { hash } from 'node:crypto';
import type { OutgoingHttpHeaders } from 'node:http';
import { addAbortSignal } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Access, Refusal } from '../../../platform/confinement/network.ts';
import type { Run } from '../../../platform/runs/run.ts';
import { getJson, putJson } from '../../../platform/store/store.ts';
import { readAtMost } from '../host/front.ts';
import { type Answer, type Ask, withoutHeaders } from '../host/messages.ts';
import { askLive, causeOf } from './live.ts';

const LARGEST_BYTES = 50e6;
const LONGEST_MS = 30_000;
const MOST_FILES = 5000;
const SECOND_TRY_MS = 500;
/** A picture of one pixel is smaller than this. */
const PIXEL_BYTES = 100;

/** A failure is recorded too, so that all samples of a run see the same web. */
type Recorded = { status: number; headers: OutgoingHttpHeaders } | { failure: string };

const digest = (text: string) => hash('sha256', text).slice(0, 24);

function isCount({ url, headers }: Ask, status: number, body: Buffer = Buffer.alloc(0)): boolean {
  const most = headers['sec-fetch-dest'] === 'image' ? PIXEL_BYTES : 0;
  return url.search !== '' && status < 300 && body.length <= most;
}

/** An address without the site's port, and the time or the random number that a page adds to get past caches. */
export const steadyAddress = ({ origin, pathname, search }: URL) =>
  origin +
  pathname +
  search.replace(/(?<=localhost(:|%3A))\d+/gi, '').replace(/(?<=[=?&])(0\.\d{8,}|\d{13}|\d{10})(?=&|$)/g, (value) => {
    const ms = Number(value.padEnd(13, '0'));
    return value.startsWith('0.') || Math.abs(ms - Date.now()) < 86_400_000 ? '' : value;
  });

/** What other hosts answered in this run, and which of them the starting commit's pages asked. It is in the store. */
export async function openRecording({ store, key }: Pick<Run, 'store' | 'key'>, access: Access) {
  const hosts = new Set(await store.list(key('outside', 'hosts')));
  const files = new Set(await store.list(key('outside', 'answers')));
  const loaded = new Map<string, Promise<Recorded & { body?: Buffer }>>();
  let fetches = 0;

  async function download(ask: Ask) {
    const method = ask.method === 'HEAD' ? 'GET' : ask.method;
    const headers = withoutHeaders(ask.headers, /^(range|if-.*)$/);
    const { status, body, ...answer } = await askLive({ ...ask, method, headers }, access);
    const bytes = await readAtMost(addAbortSignal(AbortSignal.timeout(LONGEST_MS), body), LARGEST_BYTES);
    // A cookie of one visit would sign the next one out.
    return { status, headers: withoutHeaders(answer.headers, /^set-cookie$/), body: bytes };
  }

  /** What is recorded stands for the whole run, so trouble that may pass gets a second try. */
  async function downloadPatiently(ask: Ask) {
    const first = await download(ask).catch((error) => (error instanceof Refusal ? Promise.reject(error) : undefined));
    if (first && first.status !== 429 && first.status < 500) return first;
    await sleep(SECOND_TRY_MS);
    return download(ask);
  }

  const counterKey = ({ origin, pathname }: URL) => key('outside', 'counters', digest(origin + pathname));

  /** A path that has once answered a query with next to nothing is a counter, whatever the next query is. */
  async function nameOf({ url, headers, body }: Ask): Promise<string> {
    const counter = url.search && (await store.get(counterKey(url)));
    if (counter) return String(counter);
    return digest(JSON.stringify([steadyAddress(url), Boolean(headers.origin), String(body)]));
  }

  async function load(name: string, ask: Ask): Promise<Recorded & { body?: Buffer }> {
    const [answerKey, bodyKey] = [key('outside', 'answers', name), key('outside', 'bodies', name)];
    const stored = await getJson<Recorded>(store, answerKey);
    if (stored) return { ...stored, body: await store.get(bodyKey) };
    if (files.size >= MOST_FILES) return { failure: `The run has fetched ${MOST_FILES} files.` };
    files.add(name);
    const { body, ...recorded } = await downloadPatiently(ask).catch((error) => ({
      failure: causeOf(error),
      body: undefined,
    }));
    if (body) {
      fetches++;
      await store.put(bodyKey, body);
    }
    await putJson(store, answerKey, recorded);
    if ('status' in recorded && isCount(ask, recorded.status, body)) await store.put(counterKey(ask.url), name);
    return { ...recorded, body };
  }

  return {
    /** How many files came from their real hosts, and so at a pace of their own. */
    fetches: () => fetches,

    async addHost({ host }: URL) {
      if (hosts.has(digest(host))) return;
      await store.put(key('outside', 'hosts', digest(host)), host);
      hosts.add(digest(host));
    },
    hasHost: async ({ host }: URL) =>
      hosts.has(digest(host)) || (await store.get(key('outside', 'hosts', digest(host)))) !== undefined,

    /** Fetches a file the first time that the run asks for it. */
    async replay(ask: Ask): Promise<Answer> {
      const name = await nameOf(ask);
      const loading = loaded.get(name) ?? load(name, ask);
      loaded.set(name, loading);
      const recorded = await loading;
      if ('failure' in recorded) throw new Error(recorded.failure);
      // Each side of a comparison is served on a port of its own.
      const { origin } = ask.headers;
      const allowed = recorded.headers['access-control-allow-origin'];
      const isEchoed = origin && /^https?:\/\/localhost:/.test(String(allowed));
      if (!isEchoed) return recorded;
      return { ...recorded, headers: { ...recorded.headers, 'access-control-allow-origin': origin } };
    },
  };
}
