import type { Call } from './protocol.ts';
import { createRandom, extract, inTurn, sizeOf, stepsUsedBy } from './values.ts';

const MOST = { cases: 1000, characters: 5e6, setUp: 150, callsAfterSetUp: 15, repeats: 3, hot: 8 };
/** A function is hot if it has at least this share of the calls that the most called one has. */
const HOT_SHARE = 0.2;

/** The numbers of the calls that share objects, directly or through others. */
function relatedCalls(calls: Call[]): number[][] {
  const leaders = calls.map((_, step) => step);
  const leaderOf = (step: number) => {
    let leader = step;
    while (leaders[leader] !== leader) leader = leaders[leader] as number;
    leaders[step] = leader;
    return leader;
  };
  for (const [step, call] of calls.entries())
    for (const used of stepsUsedBy(call)) leaders[leaderOf(step)] = leaderOf(used);
  return [...Map.groupBy(calls.keys(), leaderOf).values()];
}

/** Cuts a long history into pieces. Each begins with the set-up: all before the first call of the kind that ends it. */
function piecesOf(calls: Call[], related: number[]): number[][] {
  const seen = new Map<string, number>();
  const steps = related.filter((step) => {
    const text = JSON.stringify(calls[step]);
    seen.set(text, (seen.get(text) ?? 0) + 1);
    return (seen.get(text) as number) <= MOST.repeats;
  });
  const last = calls[related.at(-1) as number]?.name;
  const setUpEnd = steps.findIndex((step) => calls[step]?.name === last);
  const setUp = steps.splice(0, Math.min(setUpEnd, MOST.setUp));
  const pieces = [];
  while (steps.length > 0) pieces.push([...setUp, ...steps.splice(0, MOST.callsAfterSetUp)]);
  return pieces;
}

export const lastOf = (calls: Call[]) => calls.at(-1) as Call;

const distinct = (cases: Call[][]) => [...new Map(cases.map((calls) => [JSON.stringify(calls), calls])).values()];

/** Turns the calls of each process into cases that stand alone. Within the bounds, every function has its turn. */
export function casesOf(processes: Call[][]): Call[][] {
  const all = processes.flatMap((calls) =>
    relatedCalls(calls).flatMap((related) => piecesOf(calls, related).map((piece) => extract(calls, piece))),
  );
  let room = MOST.characters;
  return inTurn(Map.groupBy(createRandom(1).shuffle(distinct(all)), (calls) => lastOf(calls).name).values())
    .filter((calls) => {
      const size = sizeOf(calls);
      if (size > room) return false;
      room -= size;
      return true;
    })
    .take(MOST.cases)
    .toArray();
}

/** A benchmark's most frequent calls that take arguments, each after those that set it up. */
export function hotCallsOf(processes: Call[][], cases: Call[][]): Call[][] {
  const byName = Map.groupBy(
    processes.flat().filter(({ args }) => args.length > 0),
    ({ name }) => name,
  );
  const most = Math.max(...byName.values().map(({ length }) => length));
  const isHot = ({ name, args }: Call) => args.length > 0 && (byName.get(name)?.length ?? 0) >= most * HOT_SHARE;
  const hot = cases.slice(0, 100).flatMap((calls) => {
    const setUp = [...calls.keys()].filter((step) => !isHot(calls[step] as Call));
    return calls.flatMap((call, step) =>
      isHot(call) ? [extract(calls, [...setUp.filter((earlier) => earlier < step), step])] : [],
    );
  });
  return inTurn(Map.groupBy(createRandom(1).shuffle(distinct(hot)), (calls) => lastOf(calls).name).values())
    .take(MOST.hot)
    .toArray();
}
