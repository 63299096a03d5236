import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { PawlError } from '../../domain/reasons.ts';
import { tail } from '../../domain/text.ts';
import type { Listener, StepResult } from './types.ts';

const SERVER_START_MS = 120_000;

/** Waits for an HTTP answer of any kind. Undefined if the signal comes first. */
async function firstAnswer(port: number, signal: AbortSignal): Promise<IncomingMessage | undefined> {
  while (!signal.aborted) {
    const request = get({ host: '127.0.0.1', port, headers: { host: `localhost:${port}` }, signal, agent: false });
    request.on('error', () => {});
    const [answer] = await once(request, 'response').catch(() => sleep(25, []));
    request.destroy();
    if (answer) return answer;
  }
  return undefined;
}

/** Servers are written to be visited as `localhost`, and name it in links and redirects, unless they show otherwise. */
function originOf(port: number, { headers }: IncomingMessage) {
  const numeric = `http://127.0.0.1:${port}`;
  return URL.parse(headers.location ?? '')?.origin === numeric ? numeric : `http://localhost:${port}`;
}

/** Runs a step that listens on a port, until it is disposed. */
export async function serve(run: (port: number, deadline: AbortSignal) => Promise<StepResult>): Promise<Listener> {
  const port = await getPort({ host: '127.0.0.1' });
  const deadline = new AbortController();
  const ended = run(port, deadline.signal);
  const settled = ended.finally(() => deadline.abort()).catch(() => {});
  using _timer = setTimeout(() => deadline.abort(), SERVER_START_MS);
  const answer = await firstAnswer(port, deadline.signal);
  if (answer) {
    return {
      origin: originOf(port, answer),
      async [Symbol.asyncDispose]() {
        deadline.abort();
        await settled;
      },
    };
  }
  const { timedOut, exitCode, stderr } = await ended;
  const what = timedOut ? 'ran out of time' : `exited with status ${exitCode}`;
  throw new PawlError(
    'unmeasurable',
    `The server ${what} before it answered on $PORT. It must listen on that port and stay in the foreground.\n${tail(stderr, 4000)}`.trim(),
  );
}
