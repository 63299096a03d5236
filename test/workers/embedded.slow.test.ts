import { readFileSync, readlinkSync } from 'node:fs';
import { request } from 'node:http';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { standingPawl } from '../support/standing.ts';

const STRANGER = 54_321;
const isLinux = process.platform === 'linux';
const pawl = standingPawl();

describe('the embedded server', () => {
  const statusOf = (origin, headers) =>
    new Promise((resolve) =>
      request(`${origin}/api/v1/namespaces`, { headers }, (answer) => resolve(answer.resume().statusCode))
        .on('error', () => resolve('no HTTP'))
        .end(),
    );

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

  test.runIf(isLinux)("has its own ports in a network that is not the machine's, and asks for no newer version", () => {
    expect(readlinkSync(`/proc/${pawl.server().serverPid}/ns/net`)).not.toBe(readlinkSync('/proc/self/ns/net'));
    expect(readFileSync(`/proc/${pawl.server().serverPid}/environ`, 'utf8')).toContain(
      'TEMPORAL_VERSION_CHECK_DISABLED=1',
    );
  });

  /** Whether a program of this user gets a byte from the port, which gRPC sends unasked. */
  async function isAnswered(address, uid, request = '') {
    const script = 'exec 3<>/dev/tcp/127.0.0.1/$1 && printf "$2" >&3 && head -c 1 <&3 | wc -c';
    const options = { uid, cwd: '/', reject: false };
    return (
      (await execa('/bin/bash', ['-c', script, 'bash', address.split(':').at(-1), request], options)).stdout === '1'
    );
  }

  // Only root can be another user.
  test.runIf(isLinux && process.geteuid() === 0).each([
    ['its owner', 0, true],
    ['no other user', STRANGER, false],
  ])('answers %s', async (_who, uid, isLetIn) => {
    expect(await isAnswered(pawl.server().address, uid)).toBe(isLetIn);
    expect(await isAnswered(pawl.server().ui, uid, 'GET / HTTP/1.0\r\nHost: localhost\r\n\r\n')).toBe(isLetIn);
  });
});
