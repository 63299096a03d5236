import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { request } from 'node:http';
import { describe, expect, test } from 'vitest';
import { standingPawl } from '../support/standing.ts';

const pawl = standingPawl();

describe('the embedded server', () => {
  const statusOf = (origin, headers) =>
    new Promise((resolve) =>
      request(`${origin}/api/v1/namespaces`, { headers }, (answer) => resolve(answer.resume().statusCode))
        .on('error', () => resolve('no HTTP'))
        .end(),
    );

  /** The ports on 127.0.0.1 that a process listens on. */
  function portsOf(pid) {
    const files = readdirSync(`/proc/${pid}/fd`).map((fd) => Promise.try(readlinkSync, `/proc/${pid}/fd/${fd}`));
    return Promise.allSettled(files).then((links) =>
      readFileSync('/proc/net/tcp', 'utf8')
        .split('\n')
        .map((line) => line.trim().split(/\s+/))
        .filter(([, local, , state]) => state === '0A' && local.startsWith('0100007F:'))
        .filter((fields) => links.some(({ value }) => value === `socket:[${fields[9]}]`))
        .map(([, local]) => Number.parseInt(local.split(':')[1], 16)),
    );
  }

  test('shows its UI to its own pages alone', async () => {
    const { ui } = pawl.server();
    const asked = [{}, { origin: ui }, { host: 'localhost:9000' }];
    const foreign = [
      { host: 'site.invalid' },
      { host: 'localhost.invalid' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
    ];
    expect(await Promise.all([...asked, ...foreign].map((headers) => statusOf(ui, headers)))).toEqual([
      200, 200, 200, 403, 403, 403, 403,
    ]);
  });

  test.runIf(process.platform === 'linux')('has no other door for a page, and asks for no newer version', async () => {
    const { serverPid } = pawl.server();
    const ports = await portsOf(serverPid);
    const answers = await Promise.all(
      ports.flatMap((port) =>
        [{}, { host: 'site.invalid' }].map((headers) => statusOf(`http://127.0.0.1:${port}`, headers)),
      ),
    );
    expect(answers).toContain(403);
    expect(answers).not.toContain(200);
    expect(readFileSync(`/proc/${serverPid}/environ`, 'utf8')).toContain('TEMPORAL_VERSION_CHECK_DISABLED=1');
  });
});
