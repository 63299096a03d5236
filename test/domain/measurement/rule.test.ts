import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FitnessConfig, metricsOf } from '../../../config/fitness.ts';
import { describeChange, describeSummary } from '../../../domain/measurement/describe.ts';
import { Comparison } from '../../../domain/measurement/results.ts';
import { judge } from '../../../domain/measurement/rule.ts';
import { replay } from '../../../domain/measurement/samples.ts';
import { contrast, survey } from '../../../domain/measurement/surveys.ts';
import { NOISES, normal, pages, play, seeded, simulator, site } from '../../support/simulation.ts';

const PAGE = { performance: 85, fcpMs: 2000, lcpMs: 3000, tbtMs: 50, cls: 0, speedIndexMs: 2000, bytes: 800_000 };
const CATEGORIES = { accessibility: 98, 'best-practices': 100, seo: 90 };

/** A noiseless page. Each side differs from the one above by these values. */
const still =
  (before, after) =>
  ({ side, depth }) => {
    const values = { ...PAGE, ...CATEGORIES, inpMs: 80, ...before, ...(side === 'after' && after) };
    if (depth === 'input') return { inpMs: values.inpMs };
    return Object.fromEntries(
      Object.entries(values).filter(([name]) => name in PAGE || (depth === 'full' && name in CATEGORIES)),
    );
  };

const scores = { performance: { goal: 'max', tolerance: 1 }, accessibility: { goal: 'max', tolerance: 1 } };
const benchmark = (metrics) => ({ command: { run: 'bench', metrics } });

describe.each([true, false])('without noise, with a baseline: %s', (baseline) => {
  test.each([
    [{}, { accessibility: 93 }, 'regression'],
    [{}, { performance: 84 }, 'within-noise'],
    [{}, { performance: 83 }, 'regression'],
    [{}, { performance: 86 }, 'within-noise'],
    [{}, { performance: 87 }, 'improved'],
    [{ performance: 56 }, { performance: 85 }, 'improved'],
    [{ performance: 56 }, { performance: 85, accessibility: 97 }, 'improved'],
    [{ performance: 56 }, { performance: 85, accessibility: 96 }, 'regression'],
    [{}, { accessibility: 100 }, 'improved'],
  ])('%o to %o is %s, for a page and for a command', (before, after, code) => {
    const world = still(before, after);
    const page = simulator(pages(1), { baseline })(world);
    const command = simulator(benchmark(scores), { baseline })(({ side }) => world({ side, depth: 'full' }));
    expect([page.reason.code, command.reason.code]).toEqual([code, code]);
    expect([page.keep, command.keep]).toEqual([code === 'improved', code === 'improved']);
    expect(command.samples.length).toBeLessThanOrEqual(baseline ? 6 : 9);
  });

  test.each([
    ['a comment removed', {}, { bytes: 799_700 }, 'within-noise'],
    ['a comment removed from a tiny page', { bytes: 900 }, { bytes: 700 }, 'within-noise'],
    ['a comment added', {}, { bytes: 800_300 }, 'within-noise'],
    ['a faster page that now shifts', {}, { performance: 90, lcpMs: 1500, cls: 0.5 }, 'regression'],
    ['a minified script', {}, { bytes: 790_000 }, 'improved'],
    ['a faster page at 100', { performance: 100, lcpMs: 1200 }, { lcpMs: 900 }, 'improved'],
    ['a faster page at the floor', { performance: 0, tbtMs: 20_000 }, { tbtMs: 12_000 }, 'improved'],
    ['a smaller but slower page at the floor', { performance: 0 }, { bytes: 400_000, lcpMs: 6000 }, 'regression'],
    ['deferred scripts and inlined styles', {}, { performance: 95, tbtMs: 220, bytes: 820_000 }, 'improved'],
  ])('%s', (_, before, after, code) => {
    expect(simulator(pages(1), { baseline })(still(before, after)).reason.code).toBe(code);
  });

  test.each([
    [{ ms: 50, errors: 0 }, 'improved'],
    [{ ms: 50, errors: 1 }, 'regression'],
    [{ ms: 100, errors: 0 }, 'within-noise'],
  ])('from a baseline of zero errors, %o is %s', (after, code) => {
    const simulate = simulator(benchmark({ ms: { goal: 'min' }, errors: { goal: 'min' } }), { baseline });
    expect(simulate(({ side }) => (side === 'after' ? after : { ms: 100, errors: 0 })).reason.code).toBe(code);
  });
});

test('a guard earns no keep, and a reported metric has no veto', () => {
  const simulate = simulator({
    lighthouse: { serve: '.', metrics: { bytes: { role: 'guard' }, cls: { role: 'report' } } },
  });
  expect(simulate(still({}, { bytes: 100_000 })).keep).toBe(false);
  expect(simulate(still({}, { performance: 90, cls: 0.5 })).keep).toBe(true);
});

describe('beside a steady incumbent', () => {
  const depths = (after, metrics = {}) => {
    const { samples, reason } = simulator({ lighthouse: { serve: '.', metrics } })(still({}, after));
    return [reason.code, samples.map(({ depth }) => depth).join(' ')];
  };

  test('a no-op or a loser takes one sample of its own, and none of input', () => {
    expect(depths({})).toEqual(['within-noise', 'full']);
    expect(depths({ bytes: 2_000_000 })).toEqual(['regression', 'full']);
    expect(depths({ performance: 60 })).toEqual(['regression', 'full fast']);
  });

  test('a gain takes two fresh pairs, and then its response to input is timed', () => {
    expect(depths({ performance: 88 })).toEqual(['improved', 'full fast fast fast fast input input']);
    expect(depths({ bytes: 400_000, inpMs: 480 })[0]).toBe('regression');
  });

  test('a quicker response earns a keep only on request', () => {
    expect(depths({ inpMs: 10 })[0]).toBe('within-noise');
    expect(depths({ inpMs: 10 }, { inpMs: { role: 'goal' } })[0]).toBe('improved');
  });
});

describe('when the machine has changed since the stored samples', () => {
  const drifted = (drift, gain) => (request) => {
    const level = request.stage === 'stored' ? 70 : 70 + drift;
    return still({ performance: level }, { performance: level + gain })(request);
  };

  test.each([
    [20, 0, 'within-noise'],
    [-20, 0, 'within-noise'],
    [-20, 5, 'improved'],
    [20, -5, 'within-noise'],
  ])('by %i points, a gain of %i is %s', (drift, gain, code) => {
    expect(simulator(pages(1))(drifted(drift, gain)).reason.code).toBe(code);
  });
});

test('an undecided candidate is not kept, and the reason says what could have been seen', () => {
  const simulate = simulator({ ...benchmark({ ms: { goal: 'min' } }), samples: { confirm: 5 } });
  const turns = { before: 0, after: 0 };
  const { reason, samples } = simulate(({ side, stage }) => ({
    ms: stage === 'screen' ? 50 : (side === 'after' ? 85 : 100) + 20 * (turns[side]++ % 2),
  }));
  expect(samples.filter(({ stage }) => stage === 'paired')).toHaveLength(10);
  expect(reason.code).toBe('within-noise');
  expect(reason.message).toMatch(
    /not confirmed in 5 fresh pairs; a gain of more than [\d.]+ in ms could have been seen/,
  );
});

describe('whatever the noise and the effect', () => {
  const verdicts = fc
    .record({
      seed: fc.nat(),
      noise: fc.constantFrom(...Object.keys(NOISES)),
      count: fc.integer({ min: 1, max: 2 }),
      baseline: fc.boolean(),
      confirm: fc.integer({ min: 5, max: 12 }),
      effect: fc.record(
        {
          performance: fc.integer({ min: -10, max: 20 }),
          accessibility: fc.integer({ min: -3, max: 6 }),
          bytes: fc.integer({ min: -50_000, max: 150_000 }),
        },
        { requiredKeys: [] },
      ),
    })
    .map(({ seed, noise, count, baseline, confirm, effect }) => {
      const simulate = simulator({ ...pages(count), samples: { confirm } }, { baseline });
      return { count, effect, ...simulate(site(NOISES[noise](seeded(seed)), effect)) };
    });
  const holds = (check) => fc.assert(fc.property(verdicts, check), { seed: 1, numRuns: 100 });

  test('stored samples give the same verdict, and any part of them the same next sample', () =>
    holds(({ trial, samples, reason, metrics }) => {
      const stored = JSON.parse(JSON.stringify({ trial, samples }));
      expect(replay(judge(stored.trial), stored.samples).value).toMatchObject({ reason, metrics });
      const half = samples.length >> 1;
      expect(samples[half]).toMatchObject(replay(judge(stored.trial), stored.samples.slice(0, half)).value);
    }));

  test('the samples are bounded and the result is a valid record', () =>
    holds(({ count, trial, samples, keep, reason, metrics }) => {
      expect(samples.length).toBeLessThanOrEqual(count * (20 + 2 * trial.maxPairs));
      Comparison.parse({ keep, reason, metrics, samples: samples.length, seconds: 0 });
      expect(reason.message).not.toMatch(/NaN|undefined|Infinity/);
    }));

  test('a keep rests on fresh pairs of every page, and never on a fallen category', () =>
    holds(({ count, effect, samples, keep }) => {
      if (!keep) return;
      const paired = samples.filter(({ stage }) => stage === 'paired');
      expect(new Set(paired.map(({ source }) => source)).size).toBe(count);
      expect(paired.slice(0, 4).map(({ side }) => side)).toEqual(['before', 'after', 'after', 'before']);
      expect(effect.accessibility ?? 0).toBeGreaterThanOrEqual(-1);
    }));
});

describe('reports', () => {
  const metrics = metricsOf(FitnessConfig.parse({ lighthouse: { serve: '.', pages: ['/a.html'] } }));

  test("a baseline states the noise in the rule's terms", () => {
    let turn = 0;
    const world = (request) => still({ performance: 90 + 2 * (turn++ % 2) }, {})(request);
    const lines = play(survey({ metrics, samples: 10, maxPairs: 30 }), world).result.map(describeSummary);
    expect(lines.slice(0, 2)).toEqual([
      'performance of /a.html 91 (90 to 92 in 10 samples; noise 2, finds gains over 1.75, guards within 3)',
      'accessibility of /a.html 98 (the same in 2 samples; noise 0, finds gains over 1, guards within 1)',
    ]);
  });

  test('a total has an interval that covers the true change, in the unit of the metric', () => {
    const random = seeded(2);
    const world = (request) => still({ lcpMs: 3000 + 50 * normal(random) }, { lcpMs: 2000, bytes: 500_000 })(request);
    const changes = play(contrast({ metrics, pairs: 5 }), world).result;
    const [lcp, bytes] = changes.filter(({ status }) => status === 'improved');
    expect(lcp.interval[0]).toBeLessThan(-1000);
    expect(lcp.interval[1]).toBeGreaterThan(-1000);
    expect(describeChange(lcp)).toMatch(/^LCP of \/a.html \d+ → 2000 ms \(-\d+, 95% interval -\d+ to -\d+\)$/);
    expect(describeChange(bytes)).toBe('size of /a.html 800 → 500 kB (-300)');
  });
});

test.each([
  [benchmark({ ms: {} }), '`min` or `max`'],
  [benchmark({ ms: { goal: 'min', tolerance: -1 } }), '0'],
  [benchmark({ ms: { goal: 'min', tolerance: '5 ms' } }), 'percentage'],
  [benchmark({ ms: { goal: 'min', role: 'guard' } }), 'nothing could ever be kept'],
  [{ lighthouse: { serve: '.', metrics: { lcp: {} } } }, 'lcp'],
  [{ lighthouse: { start: 'serve', fallback: 'index.html' } }, 'applies only to `serve`'],
  [{ samples: { confirm: 4 } }, '5'],
])('the config %j is refused', (config, cause) => {
  expect(FitnessConfig.safeParse(config).error.issues[0].message).toContain(cause);
});
