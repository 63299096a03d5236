import type { Candidate } from '../../domain/candidate.ts';
import { FORMAT_VERSION } from '../../domain/formats.ts';
import type { RunRecord } from '../../domain/record.ts';
import { putJson, type Store } from '../../platform/store/store.ts';

const LEVELS = {
  performance: 52,
  accessibility: 96,
  seo: 92,
  lcpMs: 5200,
  tbtMs: 420,
  cls: 0.12,
  bytes: 2_400_000,
  fcpMs: 2900,
};
const START = Date.parse('2027-01-02T22:00:00Z');

/** As long as the excerpt of a patch gets. */
const PATCH = `diff --git a/src/app.js b/src/app.js\n${'@@ -1,3 +1,3 @@\n const list = document.querySelector("#list");\n-items.forEach((item) => list.append(render(item)));\n+list.append(...items.map(render));\n'.repeat(130)}`;

const REASONS = {
  kept: { code: 'improved', message: 'performance rose' },
  discarded: { code: 'within-noise', message: 'No goal improved beyond its tolerance' },
  escalated: { code: 'unverified', message: '/: the script analytics.js is no longer loaded' },
  dropped: { code: 'timeout', message: 'main: It ran out of time.' },
} as const;

function verdictOf(number: number) {
  if (number % 40 === 7) return 'kept';
  if (number % 190 === 11) return 'escalated';
  return number % 23 === 4 ? 'dropped' : 'discarded';
}

/** A made-up run of `evolve` in a store, in which every candidate has a long patch and two dozen samples. */
export async function longNight(store: Store, id: string, length: number): Promise<RunRecord> {
  const at = (number: number) => new Date(START + number * 28_000).toISOString();
  const noise = (seed: number) => 1 + 0.02 * Math.sin(seed * seed);
  const valuesAt = (gain: number, seed = 0) =>
    Object.entries(LEVELS).map(([metric, level], place) => {
      const goal = place < 3 ? ('max' as const) : ('min' as const);
      const other = goal === 'max' ? level : level / gain;
      const value = place === 0 ? level * gain : other;
      return { source: '/', metric, goal, margin: 1, value: value * noise(seed) };
    });
  const changes = (from: number, to: number, status: 'improved' | 'held') =>
    valuesAt(from).map(({ value: before, ...metric }, place) => {
      const after = valuesAt(to)[place]?.value ?? before;
      const interval: [number, number] = [after - before - before / 50, after - before + before / 50];
      return {
        ...metric,
        before,
        after,
        change: after - before,
        interval,
        status: after === before ? ('held' as const) : status,
      };
    });

  let best = 1;
  const candidates: Candidate[] = [];
  const counts = { kept: 0, discarded: 0, escalated: 0, dropped: 0 };
  for (let number = 1; number <= length; number++) {
    const verdict = verdictOf(number);
    const [patch, samplesKey] = [
      `runs/${id}/candidates/${number}/change.patch`,
      `runs/${id}/candidates/${number}/samples.json`,
    ];
    const gain = verdict === 'discarded' ? best * noise(number) ** 2 - 0.04 : best + (1.85 - best) / 8;
    const samples = Array.from({ length: 24 }, (_, taken) => ({
      source: '/',
      side: taken % 2 ? 'after' : 'before',
      values: Object.fromEntries(
        valuesAt(taken % 2 ? gain : best, number + taken).map(({ metric, value }) => [metric, value]),
      ),
    }));
    await Promise.all([store.put(`${patch}.excerpt`, PATCH), putJson(store, samplesKey, { samples })]);
    const reason = REASONS[verdict];
    const metrics = changes(best, gain, verdict === 'discarded' ? 'held' : 'improved');
    candidates.push({
      ...{ number, verdict, reason, agent: 'main', repairRounds: 0, transcripts: [], at: at(number) },
      spend: { calls: 1, tokens: 41_000, costUsd: 0.12, callsWithoutTokens: 0, callsWithoutCost: 0 },
      ...(verdict !== 'dropped' && {
        change: {
          commit: `${number}`.padEnd(40, 'a'),
          base: '',
          summary: `Made-up change ${number}`,
          files: 1,
          patch,
          fingerprint: '',
        },
        comparison: { keep: verdict !== 'discarded', reason, metrics, samples: 24, seconds: 27, samplesKey },
      }),
    });
    counts[verdict]++;
    if (verdict === 'kept') best = gain;
  }

  const levels = valuesAt(1).map(({ value, ...metric }) => ({
    ...metric,
    median: value,
    min: value * 0.98,
    max: value * 1.02,
    samples: 10,
    noise: 1,
    detectable: 2,
  }));
  return {
    ...{ formatVersion: FORMAT_VERSION, id, workflowId: id, workflow: 'evolve', repo: '/made-up', spend: {}, counts },
    ...{ phase: 'finished', outcome: 'improved', startedAt: at(0), updatedAt: at(length), candidates },
    bestCommit: candidates.findLast(({ verdict }) => verdict === 'kept')?.change?.commit ?? null,
    baseline: { seconds: 20, metrics: levels },
    total: { seconds: 20, samples: 10, metrics: changes(1, best, 'improved') },
    events: candidates.map(({ at, verdict, reason, number }) => ({
      at,
      code: verdict,
      message: reason.message,
      candidate: number,
    })),
  };
}
