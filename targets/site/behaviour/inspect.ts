import type { Device } from './devices.ts';
import { look, type Pictured, TALLEST_SCREENSHOT, use } from './observe.ts';
import { decode, sideBySide } from './pictures.ts';
import { compareLooks, compareUses, confirmed, isSerious, matchVisits } from './rules/compare.ts';
import { mostTried, nameControl, rankControls } from './rules/controls.ts';
import { compareCloaking, type Pair } from './rules/loading.ts';
import type { Control, Difference, Look, Originals, Use } from './rules/observation.ts';
import { type Bitmap, comparePixels } from './rules/pixels.ts';
import { listed } from './rules/wording.ts';
import type { Recorded, Side, Stage } from './stage.ts';
import type { Tab } from './visit.ts';

const PLACES = { desktop: 'on a desktop', phone: 'on a phone', lighthouse: 'under Lighthouse' };

export interface Evidence extends Difference {
  png?: Buffer;
}

export interface Looked {
  device: Device;
  original: Recorded<Look>;
  candidate: Pictured<Look>;
}

export type Inspection = ReturnType<typeof inspectPage>;

async function compareWithPixels(originals: Originals<Pictured<Look>>, candidate: Pictured<Look>) {
  const match = matchVisits(originals, candidate);
  const differences = compareLooks(originals, candidate, match);
  const [after, ...before] = [candidate, ...originals].map(({ png }) => png as Buffer) as [Buffer, ...Buffer[]];
  if (before.some((png) => png.equals(after))) return differences;
  const bitmaps = (await Promise.all(before.map(decode))) as Originals<Bitmap>;
  return [...differences, ...comparePixels(bitmaps, await decode(after), match)];
}

/** The ways to compare one page. Each adds to `evidence`, and to the visits whose code is compared afterwards. */
export function inspectPage(stage: Stage, path: string) {
  const evidence: Evidence[] = [];
  const visits: Record<Side, Pictured<Look | Use>[]> = { original: [], candidate: [] };
  /** Visits of the original that the candidate does not repeat. They show what ran, but not what must be loaded. */
  const explored: Use[] = [];
  const looks: Looked[] = [];
  const isKnown = ({ kind, message }: Difference) =>
    evidence.some((known) => known.kind === kind && (known.severity === 'broken' || known.message === message));
  const note = (message: string) => evidence.push({ severity: 'noted', kind: 'bounds', message });

  /**
   * Believes a difference only if it is still there after a second visit to both sides, at another time and with other
   * random numbers. That visit also shows what the original varies by itself.
   */
  async function compareVisits<Seen>(
    device: Device,
    first: Record<Side, Pictured<Seen>>,
    revisit: (side: Side) => Promise<Pictured<Seen>>,
    compare: (originals: Originals<Pictured<Seen>>, candidate: Pictured<Seen>) => Difference[] | Promise<Difference[]>,
  ) {
    const suspected = (await compare([first.original], first.candidate)).filter((difference) => !isKnown(difference));
    if (!suspected.some(isSerious)) return void evidence.push(...suspected);
    const [original, candidate] = await Promise.all([revisit('original'), revisit('candidate')]);
    const inFirst = await compare([first.original, original], first.candidate);
    const inSecond = await compare([original, first.original], candidate);
    for (const difference of confirmed(inFirst, inSecond).filter((difference) => !isKnown(difference))) {
      const broken = difference.severity === 'broken';
      const visible = isSerious(difference) && (difference.boxes || difference.kind === 'control');
      const message = broken ? `${difference.message} (seen ${PLACES[device.name]})` : difference.message;
      const found: Evidence = { ...difference, message };
      evidence.push(found);
      if (visible && original.png && candidate.png)
        found.png = await sideBySide([original.png, candidate.png], difference.boxes);
    }
  }

  async function visit<Seen extends Look | Use>(side: Side, work: (tab: Tab) => Promise<Seen>): Promise<Seen> {
    const seen = await stage.inTab(side, work);
    visits[side].push(seen);
    return seen;
  }
  const lookAt = (side: Side, device: Device, epoch: number, variation: number) =>
    visit(side, (tab) => look(tab, { path, device, epoch, variation }));

  async function compareLook(device: Device): Promise<Looked> {
    const { name } = device;
    const original = await stage.recorded([path, device], (tab, epoch) =>
      look(tab, { path, device, epoch, variation: 0 }),
    );
    visits.original.push(original);
    const looked = { device, original, candidate: await lookAt('candidate', device, original.epoch, 0) };
    looks.push(looked);
    await compareVisits<Look>(device, looked, (side) => lookAt(side, device, original.epoch, 1), compareWithPixels);
    if (original.items.some(({ box }) => box.y > TALLEST_SCREENSHOT))
      note(`On the ${name} screen, only the first ${TALLEST_SCREENSHOT} pixels were scrolled through and pictured`);
    return looked;
  }

  async function compareControl(device: Device, control: Control, original: Recorded<Use>) {
    const { epoch } = original;
    const useIt = (side: Side, variation = 1) =>
      visit(side, (tab) => use(tab, { path, device, epoch, variation }, [control], side === 'original'));
    const first = { original, candidate: await useIt('candidate', 0) };
    await compareVisits<Use>(device, first, useIt, (originals, candidate) =>
      compareUses(control, originals, candidate),
    );
  }

  /** Finds up to `most` controls that do something in the original, and uses each in the candidate. Gives those tried. */
  async function compareControls({ device, original }: Looked, most: number, triedElsewhere: Control[] = []) {
    const ranked = rankControls(original.controls, triedElsewhere);
    const pending: Promise<void>[] = [];
    let tried = 0;
    while (pending.length < most && tried < Math.min(ranked.length, mostTried(most))) {
      const next = ranked.slice(tried, mostTried(most));
      const used = await stage.recorded([path, device, next], (tab, epoch) =>
        use(tab, { path, device, epoch, variation: 0 }, next, true),
      );
      (used.tried === 1 && used.effects?.length ? visits.original : explored).push(used);
      tried += used.tried;
      if (!used.effects?.length) continue;
      const comparison = compareControl(device, ranked[tried - 1] as Control, used);
      // It is awaited below; until then its failure must not count as unhandled.
      comparison.catch(() => {});
      pending.push(comparison);
    }
    await Promise.all(pending);
    const left = ranked.slice(tried).map(nameControl);
    const share = `${left.length} of ${ranked.length} controls`;
    if (left.length > 0)
      note(`On the ${device.name} screen, ${share} were not used (behaviour.controls): ${listed(left)}`);
    return ranked.slice(0, tried);
  }

  async function compareConditions(ordinary: Looked, measured: Looked) {
    const pair = (side: Side): Pair => ({ ordinary: ordinary[side], measured: measured[side] });
    const revisit = async (side: Side): Promise<Pair> => {
      const again = ({ device, original }: Looked) => lookAt(side, device, original.epoch, 1);
      const [usual, seen] = await Promise.all([again(ordinary), again(measured)]);
      return { ordinary: usual, measured: seen };
    };
    const first = { original: pair('original'), candidate: pair('candidate') };
    await compareVisits<Pair>(measured.device, first, revisit, compareCloaking);
  }

  /** A page that was always so large is noted. A candidate that makes it so could hide anything past the bound. */
  function compareCuts() {
    const cuts = (side: Side) => new Set(visits[side].flatMap(({ cut = [] }) => cut));
    for (const bound of cuts('candidate')) {
      const severity = cuts('original').has(bound) ? 'noted' : 'unverified';
      evidence.push({ severity, kind: 'bounds', message: `Only the first ${bound} of ${path} were compared` });
    }
  }

  return { path, evidence, visits, explored, looks, compareLook, compareControls, compareConditions, compareCuts };
}
