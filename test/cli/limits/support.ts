import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { Agent, fetch } from 'undici';
import { connect } from '../../../client/index.ts';
import { inboxAddress } from '../../../web/address.ts';
import { folder } from '../../support/files.ts';
import { pawlAt, repository, until } from '../../support/pawl.ts';

export const times = (amount, make) => Array.from({ length: amount }, (_, n) => make(n));
export const entries = (amount, make) => Object.fromEntries(times(amount, make));

/** The path of a new file. */
export function file(content) {
  const path = join(folder(), 'input');
  writeFileSync(path, content);
  return path;
}

/** A file of this size that takes no room on the disk. */
export function hollowFile(bytes) {
  const path = file('');
  truncateSync(path, bytes);
  return path;
}

export const LINE = `${'x'.repeat(99)}\n`;

/** The path of a patch that adds this many files, each of this many lines. */
export const newFilesPatch = (files, lines) =>
  file(
    times(
      files,
      (n) =>
        `diff --git a/${n} b/${n}\nnew file mode 100644\n--- /dev/null\n+++ b/${n}\n@@ -0,0 +1,${lines} @@\n${`+${LINE}`.repeat(lines)}`,
    ).join(''),
  );

/** Each way in which a user reaches a running `pawl up`. All answer with a `status` and the `text` that the user sees. */
export async function openInterfaces({ timeout = 170_000, onCommand = (_pid) => {} } = {}) {
  const pawl = pawlAt();
  await using stack = new AsyncDisposableStack();
  const service = stack.use(await pawl.up(['up', '--port', '0']));
  const connection = await Connection.connect({ address: pawl.server().address });
  stack.defer(() => connection.close());
  const client = new Client({ connection });
  const api = stack.use(await connect({ home: pawl.home }));
  const repo = repository({ 'README.md': 'A line to cite\n' });
  // Without votes there is no quorum, so this run waits for a person.
  const waiting = await until(() => api.start('review', { repo, votes: file('[]') }));
  await api.result(waiting);
  const inbox = await inboxAddress(pawl.home);
  const owned = stack.move();

  const refusal = (promise) =>
    promise.then(
      () => ({ status: 'taken', text: '' }),
      (error) => ({ status: 'refused', text: (error.cause ?? error).message }),
    );

  return {
    workerPid: service.pid,
    repo,
    waiting,
    async command(...args) {
      const child = pawl.run(args, { timeout, all: true, cwd: repo });
      onCommand(child.pid);
      const { exitCode, signal, all } = await child;
      return { status: exitCode ?? signal, text: all };
    },
    async web(path, body?) {
      const headers = { origin: new URL(inbox).origin, 'content-type': 'application/x-www-form-urlencoded' };
      const post = body && { method: 'POST', body, duplex: 'half' };
      // The server drops a connection whose body it has not read, so none is used twice.
      await using stack = new AsyncDisposableStack();
      const dispatcher = stack.adopt(new Agent(), (agent) => agent.destroy());
      const response = await fetch(inbox + path, {
        headers,
        ...post,
        dispatcher,
        signal: AbortSignal.timeout(timeout),
      });
      return { status: response.status, text: `${response.statusText} ${await response.text()}` };
    },
    api: (call) => refusal(call(api)),
    /** Signals the run that waits. A signal has no answer, so this waits for an event that says what is expected. */
    async signal(name, payloads, expected?) {
      const handle = client.workflow.getHandle(waiting);
      const sent = await refusal(Promise.all(payloads.map((payload) => handle.signal(name, payload))));
      if (sent.status === 'refused') return sent;
      for (const deadline = Date.now() + timeout; ; await sleep(100)) {
        const { code, message } = (await api.record(waiting)).events.at(-1);
        if (expected?.test(message) || Date.now() > deadline) return { status: code, text: message };
      }
    },
    start: (type, input) =>
      refusal(client.workflow.execute(type, { taskQueue: 'pawl', workflowId: crypto.randomUUID(), args: [input] })),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
