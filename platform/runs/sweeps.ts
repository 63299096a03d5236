// Machines share no lock, so `gc` and a new run keep out of each other's way through the store. `gc` leaves a notice,
// then looks for new runs; a run leaves its context, then looks for notices. At least one of them sees the other.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../store/store.ts';

const NOTICES = 'sweeps';
const POLL_MS = 200;
/** `gc` looks for new runs every few removals, so a notice that stays this long is that of one which was killed. */
const LONGEST_WAIT_MS = 60_000;

/** Says that commits are being removed, until it is disposed. */
export async function announceSweep(store: Store): Promise<AsyncDisposable> {
  const key = `${NOTICES}/${crypto.randomUUID()}`;
  await store.put(key, '');
  return { [Symbol.asyncDispose]: () => store.remove(key) };
}

/** For a run whose context is in the store. After this, no commit that it finds there is taken away. */
export async function outlastSweeps(store: Store, longestWaitMs = LONGEST_WAIT_MS) {
  const deadline = Date.now() + longestWaitMs;
  for (const name of await store.list(NOTICES)) {
    const key = `${NOTICES}/${name}`;
    while (Date.now() < deadline && (await store.get(key))) await sleep(POLL_MS);
    await store.remove(key);
  }
}
