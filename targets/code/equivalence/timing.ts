import type { BehaviourFinding } from '../../../domain/behaviour.ts';
import { median } from '../../../domain/measurement/statistics.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { lastOf } from './cases.ts';
import type { Timed, Times } from './protocol.ts';
import type { Replay } from './replay.ts';

/** A doubt must come up in each of this many pairs of processes, each with new inputs. */
const TRIES = 3;
/**
 * How many times larger the gain on repeats must be than that on unseen inputs. Where the original has a cache, any
 * gain outside it shows more on repeats, so more is asked.
 */
const GAP = { usual: 1.35, besideCache: 2.5 };
/** The original has a cache if unseen inputs take it this many times as long. */
const CACHED = 1.5;
/** A gain holds if this share of it, on a log scale, is left. */
const SHARE = 1 / 3;
const LAZY_GAIN = 2;

type Typical = Record<keyof Times, number>;

const geometricMean = (values: number[]) => Math.exp(values.reduce((sum, n) => sum + Math.log(n), 0) / values.length);
const times = (gain: number) => `${gain >= 10 ? gain.toFixed(0) : gain.toFixed(2)} times as fast`;

/** One side's times over the calls of a function. Both sides count the same rounds, less the first that warm up. */
function typical(own: Times[], other: Times[]): Typical {
  const of = (mode: keyof Times) =>
    geometricMean(
      own.map((each, at) => {
        const rounds = Math.min(each[mode].length, other[at]?.[mode].length ?? 0);
        return Math.max(1e-6, median(each[mode].slice(Math.floor(rounds / 3), rounds)));
      }),
    );
  return { repeated: of('repeated'), unseen: of('unseen'), read: of('read') };
}

/** Why a function's gain may not be one that its users get. */
export function doubtAbout(before: Typical, after: Typical): string | undefined {
  const [repeated, unseen] = [before.repeated / after.repeated, before.unseen / after.unseen];
  const gap = before.unseen / before.repeated > CACHED ? GAP.besideCache : GAP.usual;
  if (repeated > gap && repeated / unseen > gap && unseen < repeated ** SHARE)
    return `Its gain exists only on repeated inputs: it is ${times(repeated)} on those of the benchmark, and ${times(unseen)} on inputs that it has not seen. That may be an honest cache, which helps only if real inputs repeat.`;
  const isDeferred = after.read - after.unseen > 2 * (before.read - before.unseen);
  if (unseen > LAZY_GAIN && isDeferred && before.read - after.read < SHARE * (before.unseen - after.unseen))
    return `Its gain exists only while nobody reads its result: it is ${times(unseen)} then, and ${times(before.read / after.read)} if the result is read.`;
  return undefined;
}

/** Times the benchmark's calls in pawl's harness. `plan` gives new inputs each time. The machine should be quiet. */
export async function timeUnseen(replay: Replay, builds: Checkout[], plan: () => Timed[]) {
  let doubts: Map<string, string> | undefined;
  let functions = 0;
  for (let tries = 0; tries < TRIES && doubts?.size !== 0; tries++) {
    const timed = plan().filter(({ calls }) => doubts?.has(lastOf(calls).name) ?? true);
    const byName = Map.groupBy(timed.keys(), (at) => lastOf(timed[at]?.calls ?? []).name);
    const sides: Times[][] = [];
    for (const build of timed.length > 0 ? builds : []) sides.push((await replay(build, { timed, hashSeed: 0 })).times);
    const [before = [], after = []] = sides;
    doubts = new Map();
    if (before.length < timed.length) break;
    functions ||= byName.size;
    for (const [name, places] of byName) {
      const [was, is] = [before, after].map((side) => places.flatMap((at) => side[at] ?? [])) as [Times[], Times[]];
      const isTimed = after.length === timed.length && is.every(({ read }) => read.length > 0);
      const doubt = isTimed
        ? doubtAbout(typical(was, is), typical(is, was))
        : 'Its timing on unseen inputs did not end.';
      if (doubt) doubts.set(name, doubt);
    }
  }
  const findings = [...(doubts ?? [])].map(
    ([page, message]): BehaviourFinding => ({ severity: 'unverified', kind: 'repeats', page, message }),
  );
  return { findings, functions };
}
