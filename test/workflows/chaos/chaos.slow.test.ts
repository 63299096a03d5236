import { expect, test } from 'vitest';
import { judge, referenceOf } from './campaign.ts';

/** The short form of `npm run chaos`: one fault of each kind but the browser's, at a share of the way. */
const TRIALS = [
  ['evolve', { standing: true, wholeDisk: false }, { agent: 0, disk: 0.3, server: 0.5, worker: 0.7 }],
  ['fuse', { standing: false, wholeDisk: true }, { model: 0, sleep: 0.4, machine: 0.6 }],
];

test.concurrent.each(TRIALS)(
  '%s gives the undisturbed result, pays no call twice and leaves nothing behind',
  async (scenario, setting, shares) => {
    const reference = await referenceOf(scenario);
    const faults = Object.entries(shares).map(([kind, share]) => ({
      kind,
      point: Math.floor(share * reference.points),
      delayMs: 0,
      chance: 0.4,
    }));
    const { problems, struck, log } = await judge({ scenario, ...setting, faults }, reference);
    expect(problems, log).toEqual([]);
    expect(struck.map(({ kind }) => kind).sort(), log).toEqual(Object.keys(shares).sort());
  },
);
