import type { Trial } from './derive.ts';
import { isTagged, type Outcome, type Tagged, type Value } from './protocol.ts';

/** Sums in another order differ by less. Whole numbers must be equal. */
const TOLERANCE = { relative: 1e-9, absolute: 1e-12 };
/** With these the language says that an input is not of the kind that the code was written for, or is too large. */
const MISFITS = /^(Type|Attribute|Reference|Range|Recursion|Memory|Overflow|UnboundLocal)Error$/;

type Found = Value | undefined;

export interface Difference {
  severity: 'broken' | 'unverified';
  step: number;
  aspect: 'result' | 'later' | 'args' | 'callbacks' | 'printed';
  /** Where in the value, as in `.words[0]`. */
  path: string;
  before: Found;
  after: Found;
}

type Mismatch = Omit<Difference, 'step' | 'aspect'>;

function typeOf(value: Found): string {
  if (isTagged(value)) return `${value.kind}`;
  if (Array.isArray(value)) return 'list';
  return value === null ? 'null' : typeof value;
}

function itemsOf(value: Found) {
  const items = isTagged(value) ? value.items : value;
  return Array.isArray(items) ? items : undefined;
}

const fieldOf = (value: Found, key: string) =>
  isTagged(value) && value.fields && Object.hasOwn(value.fields, key) ? value.fields[key] : undefined;
const keysOf = (value: Found) => Object.keys((isTagged(value) && value.fields) || {}).sort();

function isClose(a: number, b: number, isFloat: boolean): boolean {
  if (!isFloat && Number.isSafeInteger(a) && Number.isSafeInteger(b)) return a === b;
  return Math.abs(a - b) <= Math.max(TOLERANCE.absolute, TOLERANCE.relative * Math.max(Math.abs(a), Math.abs(b)));
}

/** Whether two values of one type agree, their parts aside. */
function agree(a: Found, b: Found): boolean {
  if (typeof a === 'number' && typeof b === 'number') return isClose(a, b, false);
  if (itemsOf(a)) return itemsOf(a)?.length === itemsOf(b)?.length;
  if (!isTagged(a) || !isTagged(b)) return a === b;
  return (
    a.fields !== undefined || a.text === b.text || (a.kind === 'float' && isClose(Number(a.text), Number(b.text), true))
  );
}

/** What the original varies by itself, from one of its runs to another, is passed over. */
function* mismatches(originals: Found[], after: Found, path: string, isInside: boolean): Generator<Mismatch> {
  const [before] = originals;
  const type = typeOf(before);
  const here = (severity: Mismatch['severity']) => ({ severity, path, before, after });
  if (type === 'cut' || originals.some((other) => typeOf(other) !== type)) return;
  if (type !== typeOf(after)) {
    if (isInside && (type === 'unnamed' || typeOf(after) === 'cut')) return;
    // How an object keeps its state is its own affair, unless a caller reads that: which cannot be told.
    return yield here(
      isInside && (after === undefined || (typeof before === 'object' && before)) ? 'unverified' : 'broken',
    );
  }
  if (!originals.every((other) => agree(before, other))) return;
  if (!agree(before, after)) return yield here('broken');

  const below = (get: (value: Found) => Found, step: string, inside = isInside) =>
    mismatches(originals.map(get), get(after), path + step, inside);
  if (type === 'unnamed') {
    const inner = (value: Found) => itemsOf(value)?.[0];
    if (typeOf(inner(before)) !== typeOf(inner(after))) return;
    for (const mismatch of below(inner, '')) yield { ...mismatch, severity: 'unverified' };
    return;
  }
  for (const at of itemsOf(before)?.keys() ?? [])
    yield* below((value) => itemsOf(value)?.[at], type === 'promise' ? '' : `[${at}]`);

  const keys = keysOf(before);
  if (originals.some((other) => keysOf(other).join() !== keys.join())) return;
  if (type === 'error') {
    const isAccidental = (before as Tagged).text === 'accidental';
    const words = isAccidental ? ['name'] : ['name', 'message'];
    if (words.some((key) => !below((value) => fieldOf(value, key), '').next().done)) return yield here('broken');
    if (isAccidental) return;
  }
  const isObject = isInside || type === 'instance' || type === 'error';
  // An object may gain a cache, and plain data a private field.
  const added = isObject ? [] : keysOf(after).filter((key) => !keys.includes(key) && !key.startsWith('_'));
  for (const key of [...keys, ...added]) yield* below((value) => fieldOf(value, key), `.${key}`, isObject);
}

/** The error that a call ends with: at once, through a promise, or while it is iterated. */
function errorOf({ value, isThrown }: Outcome): Tagged | undefined {
  const settled = typeOf(value) === 'promise' ? itemsOf(value)?.[0] : value;
  const last = typeOf(settled) === 'iterator' ? itemsOf(settled)?.at(-1) : undefined;
  const whileIterated = typeOf(last) === 'thrown' ? itemsOf(last)?.[0] : undefined;
  const error = isThrown ? settled : whileIterated;
  return isTagged(error) ? error : undefined;
}

const ASPECTS: Record<Difference['aspect'], (outcome: Outcome) => Found> = {
  result: ({ value, isThrown }) => (isThrown ? { kind: 'throws', items: [value] } : value),
  args: ({ args }) => args,
  callbacks: ({ callbacks = [] }) => callbacks,
  printed: ({ printed = '' }) => printed,
  later: ({ later, value }) => later ?? value,
};

/** How far a difference in a call counts, given how the original took its input. */
function weightOf({ calls, changed }: Trial, step: number, before: Outcome, after: Outcome, isTyped: boolean) {
  if (before.isUnfaithful) return undefined;
  if (!changed || step < changed.step) return 'broken';
  const error = errorOf(before);
  const isAccidental = error?.text === 'accidental';
  if (isAccidental && (changed.validity !== 'valid' || MISFITS.test(String(fieldOf(error, 'name'))))) return undefined;
  // To reject an input in its own words is something that the original was written to do.
  if (error && !isAccidental && step === changed.step) return 'broken';
  // To keep a null for later is not to have an answer for it.
  const isAnswered = !(calls[step]?.method ? /^(instance|null|undefined)$/ : /^(instance|function)$/).test(
    typeOf(before.value),
  );
  if (changed.validity === 'missing' && !isTyped && step === changed.step && isAnswered)
    return errorOf(after) ? 'broken' : 'unverified';
  return ({ valid: 'broken', doubtful: 'unverified', missing: undefined, wrong: undefined } as const)[changed.validity];
}

/** The first difference that is certain, or else the first that is not. `originals` are runs of the same case. */
export function findDifference(trial: Trial, originals: Outcome[][], candidate: Outcome[], isTyped: boolean) {
  let doubt: Difference | undefined;
  for (const aspects of [['result', 'args', 'callbacks', 'printed'], ['later']] as const) {
    for (const step of trial.calls.keys()) {
      const befores = originals.flatMap((outcomes) => outcomes[step] ?? []);
      const after = candidate[step] ?? { value: { kind: 'unavailable' } };
      const weight = befores[0] && weightOf(trial, step, befores[0], after, isTyped);
      // All that follows may rest on this call.
      if (!weight) return doubt;
      if (typeOf(befores[0]?.value) === 'unavailable') continue;
      for (const aspect of aspects) {
        for (const mismatch of mismatches(befores.map(ASPECTS[aspect]), ASPECTS[aspect](after), '', false)) {
          const difference = { ...mismatch, step, aspect };
          if (weight === 'broken' && mismatch.severity === 'broken') return difference;
          doubt ??= { ...difference, severity: 'unverified' };
        }
      }
    }
  }
  return doubt;
}
