import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addressFiles } from '../config/home.ts';
import { parseJson } from '../platform/json.ts';

/** What the keeper of the embedded server tells its users. */
export interface ServerInfo {
  address: string;
  ui: string;
  /** Whether it is closed to the machine's other users. */
  isPrivate?: boolean;
  keeperPid: number;
  serverPid?: number;
}

export const serverFiles = (home: string) => ({
  database: join(home, 'temporal', 'temporal.db'),
  info: addressFiles(home).server,
  log: join(home, 'temporal', 'server.log'),
  /** Held while the server is being started or stopped. */
  door: join(home, 'temporal', 'door.lock'),
  /** Shared by all that use the server. */
  users: join(home, 'temporal', 'users.lock'),
  /** Held by the keeper, as long as it lives. */
  keeper: join(home, 'temporal', 'keeper.lock'),
});

/** Undefined unless a keeper is running, or the last one was killed. */
export function readServerInfo(home: string): ServerInfo | undefined {
  const { info } = serverFiles(home);
  // A power cut may leave it cut short.
  return existsSync(info) ? (parseJson(readFileSync(info, 'utf8')) as ServerInfo | undefined) : undefined;
}

/** Kills the server that a killed keeper has left behind. False if there is none. */
export function endOrphan(home: string): boolean {
  const pid = readServerInfo(home)?.serverPid;
  if (!pid) return false;
  try {
    // Slim containers have no `ps`.
    const command =
      process.platform === 'linux'
        ? readFileSync(`/proc/${pid}/cmdline`)
        : execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)]);
    return command.includes(serverFiles(home).database) && process.kill(pid, 'SIGKILL');
  } catch {
    // There is no such process.
    return false;
  }
}
