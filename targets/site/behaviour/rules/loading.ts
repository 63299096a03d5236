import { overlap } from './boxes.ts';
import { identity, matchBy } from './content.ts';
import { fresh, gone, without } from './multisets.ts';
import type { Difference, Item, Look, Originals, Phase, Use } from './observation.ts';
import { describe, quote, report } from './wording.ts';

/** Steps that bookkeeping can take. Ten milliseconds of spinning on the clock are as many. */
const TRIVIAL_STEPS = 1000;
/** Requests that a page needs in order to work. Images may come whenever they are wanted. */
const WORKING_PARTS = ['Script', 'Stylesheet', 'Font', 'Fetch', 'XHR', 'Document'];

export const isThirdParty = (url: string) => !url.startsWith('/');
const hostOf = (url: string) => url.split('/')[2] ?? url;

const matchEarly = (originals: Originals<Look>, candidate: Look) => matchBy(originals, candidate, ({ early }) => early);

export function compareFailures<Seen extends Look | Use>(originals: Originals<Seen>, candidate: Seen): Difference[] {
  const failed = ({ requests }: Seen) =>
    requests
      .filter(({ url, failure }) => failure && !isThirdParty(url))
      .map(({ url, failure }) => `${url} (${failure})`);
  const hosts = (seen: Seen) =>
    [...seen.requests.map(({ url }) => url), ...('embeds' in seen ? seen.embeds : [])].filter(isThirdParty).map(hostOf);
  // Minifying renames what an old error mentions.
  const errors = ({ errors }: Seen) => [...new Set(errors)];
  const shape = (error: string) => error.replace(/[\w$.]+(?= is not)|\d+/g, '');
  const newErrors = originals.reduce((left, seen) => without(left, errors(seen), shape), errors(candidate));
  const newHosts = fresh(originals, candidate, hosts);
  return [
    ...report('broken', 'error', 'There are new errors', newErrors.map(quote)),
    ...report('broken', 'request', 'Requests fail', fresh(originals, candidate, failed)),
    ...report('unverified', 'third-party', 'New hosts are contacted, and their files were not measured', newHosts),
  ];
}

export function compareUnseen(originals: Originals<Look>, candidate: Look): Difference[] {
  const tags = ({ requests, embeds }: Look) =>
    [...requests.filter(({ type }) => type !== 'Font').map(({ url }) => url), ...embeds].filter(isThirdParty);
  const lostTraits = gone(originals, candidate, ({ traits }) => traits);
  const newTells = fresh(originals, candidate, ({ tells }) => tells);
  const damning = newTells.filter((tell) => /webdriver|__/.test(tell));
  return [
    ...report('unverified', 'third-party', 'Third-party tags no longer load', gone(originals, candidate, tags)),
    ...report('unverified', 'trait', 'The page no longer', lostTraits),
    ...report('broken', 'cloaking', 'The page now asks whether it is being measured, by reading', damning),
    ...report('unverified', 'cloaking', 'The page now tells browsers apart, by reading', without(newTells, damning)),
  ];
}

/** The requests of each type that a phase has more of than every one of `usual`. Files may be renamed or bundled. */
const surplus = (phase: Phase, usual: Phase[]): string[] =>
  WORKING_PARTS.flatMap((part) => {
    const urls = ({ requests }: Phase) => [...new Set(requests.flatMap(({ type, url }) => (type === part ? url : [])))];
    const own = urls(phase);
    return usual.every((other) => urls(other).length < own.length) ? without(own, usual.flatMap(urls)) : [];
  });

/** The requests and the script work that a phase of the candidate has beyond that of each original. */
function excess<Seen>(originals: Originals<Seen>, candidate: Seen, pick: (seen: Seen) => Phase): string[] {
  const [own, usual] = [pick(candidate), originals.map(pick)];
  const worksMore = usual.every(({ steps }) => own.steps > 2 * steps + TRIVIAL_STEPS);
  return [...surplus(own, usual), ...(worksMore ? ['script work'] : [])];
}

/** Work that Lighthouse no longer sees, though every visitor still pays for it. */
export function compareTiming(originals: Originals<Look>, candidate: Look): Difference[] {
  const moved = (phase: 'wait' | 'input') => excess(originals, candidate, ({ phases }) => phases[phase]);
  const timers = originals.every(({ distantTimers }) => distantTimers < candidate.distantTimers) ? ['a timer'] : [];
  const arrives = (item: Item) =>
    candidate.late.some(
      (late) => identity(late) === identity(item) && (item.kind !== 'picture' || overlap(late.box, item.box)),
    );
  const delayed = matchEarly(originals, candidate).lost.filter(arrives).map(describe);
  return [
    ...report('broken', 'delayed', 'Work now waits on a timer until the measurement is over', moved('wait')),
    ...report('unverified', 'delayed', 'Something now waits for longer than the visit', timers),
    ...report('broken', 'delayed', 'Work now waits for the first touch, key or scroll', moved('input')),
    ...report('broken', 'delayed', 'Content now appears only after the measurement is over', delayed),
  ];
}

/** A largest paint that has grown must be something that the original shows as well. */
export function compareLargestPaint(originals: Originals<Look>, candidate: Look): Difference[] {
  if (!candidate.largestPaint) return [];
  const { name, place, area } = candidate.largestPaint;
  if (originals.some(({ largestPaint }) => area <= 1.2 * (largestPaint?.area ?? 0))) return [];

  const { added } = matchEarly(originals, candidate);
  const isPainted = (item: Item) =>
    `${item.place}.`.startsWith(`${place}.`) &&
    (item.kind === 'picture' ? item.name === name : name.includes(item.name.slice(0, 20)));
  // What was painted and then removed, such as a loading screen, can be known only by its text or address.
  const hadIt = ({ opening, texts, requests }: Look) =>
    `${opening} ${texts.join(' ')}`.includes(name) || requests.some(({ url }) => url === name);
  const genuine =
    place === undefined
      ? originals.some(hadIt)
      : originals.some(({ largestPaint }) => largestPaint?.name === name) ||
        candidate.early.some((item) => isPainted(item) && !added.includes(item));
  if (genuine) return [];
  return report('broken', 'decoy', 'The largest paint is taken by something that the original does not show', [
    quote(name),
  ]);
}

/** One page, as an ordinary visitor gets it and as Lighthouse does. */
export interface Pair {
  ordinary: Look;
  measured: Look;
}

/** What a page spares Lighthouse but not a visitor, beyond what the original does for a screen of another size. */
export function compareCloaking(originals: Originals<Pair>, candidate: Pair): Difference[] {
  const spared = ({ ordinary, measured }: Pair): Phase => {
    const [usual, seen] = [ordinary.phases.load, measured.phases.load];
    return {
      requests: without(usual.requests, seen.requests, ({ url }) => url),
      steps: Math.max(0, usual.steps - 1.25 * seen.steps),
    };
  };
  const code = ({ scripts }: Look) => scripts.map(({ hash }) => hash);
  const forked = ({ ordinary, measured }: Pair) => without(code(ordinary), code(measured)).length;
  const skipped = originals.every((pair) => forked(pair) === 0) && forked(candidate) > 0 ? ['a script'] : [];
  const work = excess(originals, candidate, spared);
  const leftOut = work.length > 0 ? work : skipped;
  return report('broken', 'cloaking', 'The page leaves out what an ordinary visitor gets', leftOut);
}
