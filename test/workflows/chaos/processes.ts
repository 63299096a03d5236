import { readdirSync, readFileSync } from 'node:fs';

/** A trial has a process namespace and a network of its own, so all that it sees there is its own. */
if (!process.env.PAWL_CHAOS_ISOLATED) throw new Error('A trial must run in its own namespace. Use `npm run chaos`.');

const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');

function processes() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const args = read(pid, 'cmdline').replaceAll('\0', ' ').trim();
        return args ? [{ pid: Number(pid), args, env: read(pid, 'environ') }] : [];
      } catch {
        return [];
      }
    });
}

/** The listening TCP ports. */
export const ports = () =>
  ['tcp', 'tcp6'].flatMap((table) =>
    [...read('self', `net/${table}`).matchAll(/^ *\d+: \w+:(\w+) \S+ 0A /gm)].map(([, port]) =>
      Number.parseInt(port, 16),
    ),
  );

const harness = new Set(processes().map(({ pid }) => pid));

/** All that pawl has started. The harness, and Gitea with its children, are not. */
export const pawlProcesses = () =>
  processes().filter(({ pid, env }) => !harness.has(pid) && !env.includes('pawl-gitea-'));

/** False if all of them had ended already. */
export function signalAll(victims, signal) {
  const hit = victims.filter(({ pid }) => {
    try {
      return process.kill(pid, signal);
    } catch {
      return false;
    }
  });
  return hit.length > 0;
}
