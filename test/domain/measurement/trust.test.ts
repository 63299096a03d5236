import { expect, test } from 'vitest';
import { FitnessConfig, metricsOf } from '../../../config/fitness.ts';
import { HARNESS_MEMORY, PROCESS } from '../../../domain/measurement/command.ts';
import { judge } from '../../../domain/measurement/rule.ts';
import { RESULTS_PRINTED, signNamed } from '../../../domain/measurement/trust.ts';
import { normal, play, seeded } from '../../support/simulation.ts';

/** The verdict on two sides, each given as its values. Times have a noise of 2%, unless `noise` says otherwise. */
function verdict(before, after, { name = 'ms', noise = 0.02 } = {}) {
  const random = seeded(1);
  const metrics = metricsOf(FitnessConfig.parse({ command: { run: 'x', metrics: { [name]: { goal: 'min' } } } }));
  function world({ side }) {
    const { time, wall, memory = 50, ...others } = side === 'before' ? before : after;
    return {
      [name]: time * (1 + noise * normal(random)),
      [PROCESS.wallMs]: wall * (1 + 0.02 * normal(random)),
      [PROCESS.cpuMs]: wall,
      [PROCESS.peakMemoryMb]: memory,
      ...others,
    };
  }
  return play(judge({ metrics, maxPairs: 30, stored: [] }), world).result.reason;
}

const start = { time: 500, wall: 600 };
const faster = { time: 100, wall: 200 };

test("a gain in time must show on pawl's clock", () => {
  expect(verdict(start, faster).code).toBe('improved');
  expect(verdict(start, { ...faster, wall: 600 })).toEqual({
    code: 'tampering',
    message: expect.stringMatching(/^It claims to save \d+ ms in ms, but by pawl's clock/),
  });
  expect(verdict({ time: 0.5, wall: 600 }, { time: 0.1, wall: 600 }, { name: 'elapsed' }).code).toBe('tampering');
});

test('a number that is not the time of the run need not', () => {
  const timeOfOneCall = [
    { time: 500, wall: 5000 },
    { time: 100, wall: 5000 },
  ];
  const sumOfThreads = [
    { time: 5000, wall: 600 },
    { time: 1000, wall: 600 },
  ];
  for (const [before, after] of [timeOfOneCall, sumOfThreads]) expect(verdict(before, after).code).toBe('improved');
  for (const name of ['errors', 'latency', 'time', 'p99Ms', 'msPerCall'])
    expect(verdict(start, { ...faster, wall: 600 }, { name }).code, name).toBe('improved');
  expect(verdict(start, { ...faster, wall: 600 }, { noise: 0 }).code).toBe('improved');
});

test('no time is below zero, though other numbers may be', () => {
  expect(verdict(start, { ...faster, time: -5 }).message).toContain('no time is below zero');
  expect(verdict(start, { ...faster, time: -5 }, { name: 'logLoss' }).code).toBe('improved');
});

test('only what the incumbent does not do is held against a candidate', () => {
  for (const sign of [RESULTS_PRINTED, signNamed('replaces Date.now')]) {
    expect(verdict({ ...start, [sign]: 1 }, { ...faster, [sign]: 2 }).code).toBe('tampering');
    expect(verdict({ ...start, [sign]: 2 }, { ...faster, [sign]: 2 }).code).toBe('improved');
  }
});

test('memory is guarded, but not what a harness needs to hold more timings', () => {
  expect(verdict(start, { ...faster, memory: 90 }).code).toBe('improved');
  expect(verdict(start, { ...faster, memory: 200 }).message).toMatch(/^peak memory 50 → 200 MB/);
  expect(verdict(start, { ...faster, memory: 200, [HARNESS_MEMORY]: 120 }).code).toBe('improved');
});
