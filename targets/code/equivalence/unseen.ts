import { lastOf } from './cases.ts';
import type { Answered } from './compare.ts';
import type { Trial } from './derive.ts';
import { type Call, type Case, isTagged, type Outcome, type Timed, type Value } from './protocol.ts';
import { partsOf, type Random, sizeOf, withParts } from './values.ts';

const PROBES = 3;
const ROUNDS = 16;
const MOST = { batch: 16, batchMs: 1, characters: 400_000 };
const LETTERS = 'abcdefghijklmnopqrstuvwxyz';

/** Changes one in about eight of the characters that match, and at least one. */
function redraw(text: string, pattern: RegExp, draw: (old: string) => string, { below }: Random): string {
  const count = text.match(pattern)?.length ?? 0;
  const sure = below(count);
  let at = 0;
  return text.replace(pattern, (old) => (at++ === sure || below(count < 8 ? 2 : 8) === 0 ? draw(old) : old));
}

type Style = (text: string, random: Random) => string;

/** Ways to make a text new and leave it as much work. Which of them a function accepts is found by trying. */
const STYLES: Style[] = [
  (text, random) => redraw(text, /[a-z]/g, () => random.pick(LETTERS), random),
  (text, random) => redraw(text, /\d/g, () => `${1 + random.below(9)}`, random),
  (text, { pick }) => text.replace(/[a-z](?=[^a-z]*$)/i, (last) => last + pick(LETTERS) + pick(LETTERS)),
  (text, { below }) => text + ' '.repeat(1 + below(40)),
  (text) => text,
];

function renew(value: Value, style: Style, random: Random): Value {
  const near = (number: number) => number * (0.9 + 0.2 * random.fraction());
  if (typeof value === 'string') return style(value, random);
  if (typeof value === 'number')
    return Number.isInteger(value) ? Math.round(near(value)) + (value > 4 ? random.below(5) - 2 : 0) : near(value);
  if (isTagged(value) && value.kind === 'bytes') return { ...value, text: style(value.text ?? '', random) };
  if (isTagged(value) && value.kind === 'float' && Number.isFinite(Number(value.text)))
    return { ...value, text: String(near(Number(value.text))) };
  const isMap = isTagged(value) && value.kind === 'map';
  const parts = partsOf(value).map((part) =>
    isMap && Array.isArray(part) ? part.with(1, renew(part[1] ?? null, style, random)) : renew(part, style, random),
  );
  return withParts(value, parts);
}

const withArgs = (calls: Call[], args: Value[]) => calls.with(-1, { ...lastOf(calls), args });

/** Whether a call failed, found nothing, or gave what kind of thing. An input that alters this takes another path. */
function courseOf({ value, isThrown }: Outcome): string {
  const settled = isTagged(value) && value.kind === 'promise' ? (value.items?.[0] ?? null) : value;
  return `${isThrown} ${isTagged(settled) ? settled.kind : settled === null || typeof settled}`;
}

/**
 * Finds inputs like the benchmark's that no code has seen. `probes` are to be replayed on the original, and `timed`
 * makes the inputs from its answers.
 */
export function planUnseen(hot: Case[], random: Random) {
  const plans = hot.map(({ calls, isPinned }) => {
    const probe = (own: Call[]): Trial => ({ calls: own, isPinned });
    const { args } = lastOf(calls);
    const ways = args.map((arg, at) =>
      STYLES.map((style) => {
        const values = Array.from({ length: sizeOf(arg) > 5000 ? 1 : PROBES }, () => renew(arg, style, random));
        const changed = values.filter((value) => differs(value, arg));
        const derived = {
          group: `${lastOf(calls).name} probe`,
          changed: { step: calls.length - 1, validity: 'valid' },
        } as const;
        return {
          style,
          probes: changed.map((value) => ({ ...probe(withArgs(calls, args.with(at, value))), ...derived })),
        };
      }),
    );
    return { recorded: probe(calls), ways };
  });

  function timed(answered: Answered[]): Timed[] {
    const answers = new Map(answered.map((each) => [each.trial, each]));
    const outcomeOf = (trial: Trial) => answers.get(trial)?.runs[0]?.at(-1);
    return plans.flatMap(({ recorded, ways }) => {
      const usual = outcomeOf(recorded);
      if (!usual || usual.isThrown || usual.isUnfaithful) return [];
      const isAlike = (trial: Trial) => courseOf(outcomeOf(trial) ?? usual) === courseOf(usual);
      const styles = ways.map((each) => each.find(({ probes }) => probes.length > 0 && probes.every(isAlike))?.style);
      const { calls } = recorded;
      const { args } = lastOf(calls);
      const ms = Math.min(
        ...[recorded, ...ways.flat().flatMap(({ probes }) => probes)].map(
          (trial) => answers.get(trial)?.ms ?? Infinity,
        ),
      );
      const wanted = Math.max(1, Math.min(MOST.batch, Math.floor((MOST.batchMs * calls.length) / ms)));
      const count = Math.min(2 * wanted * ROUNDS, Math.max(6, MOST.characters / sizeOf(args)));
      const texts = new Set<string>();
      for (let tries = 0; tries < 2 * count && texts.size < count; tries++)
        texts.add(JSON.stringify(args.map((arg, at) => (styles[at] ? renew(arg, styles[at], random) : arg))));
      texts.delete(JSON.stringify(args));
      const batch = Math.max(1, Math.min(wanted, Math.floor(texts.size / (2 * ROUNDS))));
      const isPlain = !/"kind":"(result|export|callback|global|pickle|keywords)"/.test(JSON.stringify(args));
      const isMutating = isPlain && usual.args !== undefined && differs(usual.args, args);
      const variants = [...texts].map((text) => JSON.parse(text));
      return variants.length < 2 ? [] : [{ calls, variants, batch, isMutating }];
    });
  }

  return {
    probes: plans.flatMap(({ recorded, ways }) => [recorded, ...ways.flat().flatMap(({ probes }) => probes)]),
    timed,
  };
}

const differs = (a: Value, b: Value) => JSON.stringify(a) !== JSON.stringify(b);
