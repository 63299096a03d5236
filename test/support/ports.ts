import { randomInt } from 'node:crypto';
import getPort from 'get-port';

const RANGE = 2500;

// Test files that run at the same time have ranges of their own.
let next = 10_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 8) * RANGE + randomInt(RANGE - 500);

function* untried() {
  for (;;) yield next++;
}

/** A port that stays free until its server has started: no other test gets it, and the kernel hands out only higher ones. */
export const sparePort = () => getPort({ port: untried() });
