import { join } from 'node:path';

/** What the keeper of the embedded server tells its users. */
export interface ServerInfo {
  address: string;
  ui: string;
  keeperPid: number;
  serverPid?: number;
}

export const serverFiles = (home: string) => ({
  database: join(home, 'temporal', 'temporal.db'),
  info: join(home, 'temporal', 'server.json'),
  log: join(home, 'temporal', 'server.log'),
  /** Held while the server is being started or stopped. */
  door: join(home, 'temporal', 'door.lock'),
  /** Shared by all that use the server. */
  users: join(home, 'temporal', 'users.lock'),
  /** Held by the keeper, as long as it lives. */
  keeper: join(home, 'temporal', 'keeper.lock'),
});
