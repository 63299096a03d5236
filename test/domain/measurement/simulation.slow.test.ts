import { describe, expect, test } from 'vitest';
import { confirm } from '../../../domain/measurement/confirm.ts';
import { survey } from '../../../domain/measurement/surveys.ts';
import { NOISES, normal, pages, play, rates, seeded, simulator, site } from '../../support/simulation.ts';

const onSite = (trials, noise, effect = {}, count = 1) => {
  const simulate = simulator(pages(count));
  return rates(trials, (random) => simulate(site(NOISES[noise](random), effect)));
};

const benchmark = (metrics) => ({ command: { run: 'bench', metrics } });

describe('a no-op', () => {
  test.each(Object.keys(NOISES))('is kept at most once in a hundred on %s noise', (noise) => {
    expect(onSite(600, noise).kept).toBeLessThanOrEqual(0.01);
  });

  test('is kept no more often for having three pages', () => {
    expect(onSite(400, 'drifting', {}, 3).kept).toBeLessThanOrEqual(0.01);
  });

  test.each([
    ['continuous noise', (random) => () => normal(random)],
    [
      'a steep trend',
      (random, level = 0) =>
        () =>
          level-- + normal(random),
    ],
    [
      'a machine that alternates',
      (random, turn = 0) =>
        () =>
          5 * (turn++ % 2) + normal(random),
    ],
  ])('is stopped by the fresh pairs alone, if the screen lets it through: %s', (_, machine) => {
    const { trial } = simulator(benchmark({ ms: { goal: 'min', tolerance: 0 } }))(() => ({ ms: 1 }));
    const { kept } = rates(3000, (random) => {
      const next = machine(random);
      const { result, samples } = play(confirm(trial, [], trial.metrics[0]), () => ({ ms: next() }));
      return { keep: !result, samples };
    });
    expect(kept).toBeLessThanOrEqual(0.01);
  });

  test('is not kept because a coarse timer happened to look steady', () => {
    const simulate = simulator(benchmark({ ms: { goal: 'min' } }), { baseline: false });
    const { kept } = rates(3000, (random) => simulate(() => ({ ms: random() < 0.5 ? 3 : 4 })));
    expect(kept).toBeLessThanOrEqual(0.01);
  });
});

test.each(['paced', 'paced, in order'])('two points are found on %s noise', (noise) => {
  expect(onSite(300, noise, { performance: 2 }).kept).toBeGreaterThanOrEqual(0.9);
});

describe('on recorded noise', () => {
  test('five points are found', () => {
    expect(onSite(500, 'recorded', { performance: 5 }).kept).toBeGreaterThanOrEqual(0.88);
  });

  test('a gain in accessibility is kept, unless it costs five points', () => {
    expect(onSite(300, 'recorded', { accessibility: 3 }).kept).toBeGreaterThanOrEqual(0.9);
    expect(onSite(500, 'recorded', { accessibility: 3, performance: -5 }).kept).toBeLessThanOrEqual(0.05);
  });

  test('a gain on one page is kept although the others are as noisy as before', () => {
    expect(onSite(100, 'recorded', { performance: 10, lcpMs: -900 }, 3).kept).toBeGreaterThanOrEqual(0.9);
  });

  test('four no-ops, three worse and three better candidates take a mean of seven samples or fewer', () => {
    const mean = (effect) => onSite(200, 'recorded', effect).samples;
    const worse = mean({ performance: -10, lcpMs: 900 });
    const better = mean({ performance: 10, lcpMs: -900, bytes: -100_000 });
    expect((4 * mean({}) + 3 * worse + 3 * better) / 10).toBeLessThanOrEqual(7);
  });
});

test('a large gain is not lost to a guard whose noise is twenty times its tolerance', () => {
  const simulate = simulator(benchmark({ ms: { goal: 'min' }, rss: { goal: 'min' } }));
  const { kept } = rates(300, (random) =>
    simulate(({ side }) => ({ ms: (side === 'after' ? 50 : 100) + normal(random), rss: 100 + 20 * normal(random) })),
  );
  expect(kept).toBeGreaterThanOrEqual(0.95);
});

test('the gain that a baseline calls detectable is found about nine times in ten', () => {
  const simulate = simulator(benchmark({ ops: { goal: 'max' } }));
  const world = (random, gain) => (request) => ({
    ops: 100 + 10 * normal(random) + (request.side === 'after' ? gain : 0),
  });
  const { trial } = simulate(world(seeded(1), 0));
  const [{ detectable }] = play(survey({ ...trial, samples: 2000 }), world(seeded(1), 0)).result;
  const { kept } = rates(500, (random) => simulate(world(random, detectable)));
  expect(kept).toBeGreaterThan(0.85);
  expect(kept).toBeLessThan(0.97);
});
