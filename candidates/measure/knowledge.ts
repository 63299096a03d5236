import { cpus, hostname } from 'node:os';
import type { Marks } from '../../domain/measurement/ratchet.ts';
import type { Sample, SideName } from '../../domain/measurement/samples.ts';
import { shortDigest } from '../../platform/digest.ts';
import type { Throttlings } from '../../platform/plugins/target.ts';
import type { RunFiles } from '../../platform/runs/run.ts';
import { getJson, putJson } from '../../platform/store/store.ts';

/**
 * Timings are stored by commit and not by candidate: a later gate may still veto a keep, and then
 * nothing here needs undoing.
 */

/** Enough to know the noise, and few enough to follow the machine as it changes. */
const SAMPLES_KEPT = { fast: 10, full: 3, input: 5 };

/** Raised when anything is served or sampled in another way, so that a run which is open across that measures afresh. */
const METHOD = 3;

/** Names all that a timing depends on besides the commit. Samples that were taken under two conditions never meet. */
export const conditionsOf = (throttling: Throttlings) =>
  shortDigest(JSON.stringify([hostname(), cpus().length, cpus()[0]?.model, METHOD, throttling]));

/** The samples of a commit under some conditions, and the commits on which its guards were best. */
export function timingsOf({ store, key }: RunFiles, commit: string, throttling: Throttlings) {
  const conditions = conditionsOf(throttling);
  const samplesKey = key('measurements', commit, `samples-${conditions}.json`);
  const marksKey = key('measurements', commit, 'marks.json');
  return {
    samples: async () => (await getJson<Sample[]>(store, samplesKey)) ?? [],
    async marks(): Promise<Marks> {
      const stored = await getJson<{ conditions?: string; marks: Marks }>(store, marksKey);
      if (stored?.conditions === conditions) return stored.marks;
      return Object.fromEntries(
        Object.entries(stored?.marks ?? {}).map(([metric, { commit }]) => [metric, { commit }]),
      );
    },

    /** Replaces the samples with the latest of one side of a log. */
    saveSamples(log: Sample[], side: SideName) {
      const own = log.filter((sample) => sample.side === side);
      const latest = own.filter(({ source, depth }, index) => {
        const later = own.slice(index + 1).filter((other) => other.source === source && other.depth === depth);
        return later.length < SAMPLES_KEPT[depth];
      });
      const stored = latest.map((sample): Sample => ({ ...sample, side: 'before', stage: 'stored' }));
      return putJson(store, samplesKey, stored);
    },
    saveMarks: (marks: Marks) => putJson(store, marksKey, { conditions, marks }),
  };
}
