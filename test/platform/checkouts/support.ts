import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createPrepareActivities } from '../../../activities/prepare.ts';
import { commitChange } from '../../../candidates/change.ts';
import { createServices } from '../../../platform/runs/services.ts';
import { folderStore } from '../../../platform/store/folder.ts';
import { folder } from '../../support/files.ts';

/** Runs a confined command in a checkout, and resolves to what it printed. */
export async function shell(run, checkout, command) {
  const { exitCode, stdout, stderr } = await run.confinement.run({ kind: 'check', command, checkout, timeoutMs: 60e3 });
  assert.equal(exitCode, 0, `${command}: ${stderr}`);
  return stdout.trim();
}

/** A worker without Temporal, for a user whose home holds `files`. It lasts until the test ends. */
export async function worker(files = {}) {
  vi.stubEnv('HOME', folder(files));
  for (const name of ['XDG_CONFIG_HOME', 'GIT_CONFIG_GLOBAL']) vi.stubEnv(name, undefined);
  const home = folder();
  const services = await createServices(home, folderStore(folder()));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await services[Symbol.asyncDispose]();
  });
  let runs = 0;

  async function begin(repo) {
    const id = `run-${++runs}`;
    const { notices } = await createPrepareActivities(services, false).prepareRun({
      run: id,
      repo,
      needs: ['checkouts'],
    });
    const run = await services.openRun(id);
    let candidates = 0;
    return {
      run,
      notices: notices.map(({ message }) => message),
      /** The change that an agent makes by this command. */
      async draft(command, base = run.start) {
        await using checkout = await run.checkout(base);
        await shell(run, checkout, command);
        return await commitChange(run, {
          candidate: ++candidates,
          base,
          tree: await checkout.capture(),
          summary: 'Edit',
        });
      },
      /** What a command prints in the build of a commit. */
      async inBuild(command, commit = run.start) {
        await using build = await run.build(commit);
        return await shell(run, build, command);
      },
      paths: (change) => run.changedPaths(change.base, change.commit),
      stored: async (change, path) => String(await run.readFile(change.commit, path)),
    };
  }
  return { home, begin };
}

/** A config whose `setup` counts its own runs. */
export function counted(setup, more = {}) {
  const log = folder({ runs: '' });
  return {
    config: { setup: `echo >> ${log}/runs; ${setup}`, confinement: { write: [log] }, ...more },
    installs: () => readFileSync(join(log, 'runs'), 'utf8').length,
  };
}
