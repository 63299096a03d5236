import type { Client } from '@temporalio/client';
import type { Store } from '../platform/store/store.ts';

/** What the command line, the inbox and the API need to reach a run. */
export interface Connected {
  client: Client;
  store: Store;
}
