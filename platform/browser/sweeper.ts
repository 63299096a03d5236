import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** A browser whose pid never came exits by itself when its pipe closes. */
const SWEEP = `read -r pid; read -r _
if [ "$pid" ]; then kill -s KILL -- "-$pid"; else sleep 2; fi
rm -rf "$0" || { sleep 1; rm -rf "$0"; }`;

/**
 * A shell that waits for the end of its input, then kills a process group and removes `dir`. The input ends when this
 * process does, so it also cleans up after a SIGKILL, which no handler here would see.
 */
export async function startSweeper(dir: string) {
  // It prints nothing, but holds stdout open: whoever waits for this process's output to end also waits for the sweep.
  const shell = spawn('/bin/sh', ['-c', SWEEP, dir], { detached: true, stdio: ['pipe', 'inherit', 'ignore'] });
  await once(shell, 'spawn');
  const exited = new Promise((resolve) => shell.once('exit', resolve));
  shell.stdin.on('error', () => {});
  return {
    watch: (group: number | undefined) => shell.stdin.write(`${group}\n`),
    async sweep() {
      shell.stdin.end();
      await exited;
    },
  };
}
