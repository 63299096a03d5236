import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { endOrphan, serverFiles } from '../../workers/server-files.ts';
import { folder, writeFiles } from '../support/files.ts';

test.runIf(process.platform === 'linux')(
  "ends a killed keeper's server without `ps`, and no other program",
  async () => {
    const home = folder();
    const { info, database } = serverFiles(home);
    async function listedAsServer(argument) {
      const child = spawn('/bin/sh', ['-c', 'echo; read line', argument]);
      onTestFinished(() => void child.kill());
      await once(child.stdout, 'data');
      writeFiles(home, { [relative(home, info)]: JSON.stringify({ serverPid: child.pid }) });
      return child;
    }
    vi.stubEnv('PATH', home);
    onTestFinished(() => void vi.unstubAllEnvs());

    await listedAsServer('another.db');
    expect(endOrphan(home)).toBe(false);
    const server = await listedAsServer(database);
    expect(endOrphan(home)).toBe(true);
    expect(await once(server, 'exit')).toEqual([null, 'SIGKILL']);
  },
);
