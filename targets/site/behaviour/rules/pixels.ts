import { grow, overlap } from './boxes.ts';
import type { Match } from './content.ts';
import { tally } from './multisets.ts';
import type { Box, Difference, Item, Originals } from './observation.ts';
import { report, reportItems } from './wording.ts';

/** A screenshot in grey, one byte for each CSS pixel. */
export interface Bitmap {
  width: number;
  height: number;
  data: Uint8Array;
}

type Shift = [dx: number, dy: number];

const CELL = 16;
/** Steps in grey between neighbours: one that is plainly an outline, and one that is still a trace of it. */
const STRONG_EDGE = 20;
const FAINT_EDGE = 4;
const MOST_SHIFTS = 24;
/** The share of a picture's detail that may be wrong. Quality 60 in JPEG or WebP gets under a tenth wrong. */
const MOST_DETAIL_LOST = 0.3;
/** Squared steps in grey that count as grain, whose loss nobody sees. */
const GRAIN = 30;
const MOST_TONE_CHANGE = 24;

const grey = ({ width, height, data }: Bitmap, x: number, y: number) =>
  data[Math.min(Math.max(y, 0), height - 1) * width + Math.min(Math.max(x, 0), width - 1)] as number;

const edge = (bitmap: Bitmap, x: number, y: number) => {
  const here = grey(bitmap, x, y);
  return Math.max(Math.abs(here - grey(bitmap, x + 1, y)), Math.abs(here - grey(bitmap, x, y + 1)));
};

const NEARBY: Shift[] = [
  [0, 0],
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];

function cellsOf({ width, height }: Bitmap): Box[] {
  const cells: Box[] = [];
  for (let y = 0; y < height; y += CELL)
    for (let x = 0; x < width; x += CELL) cells.push({ x, y, width: CELL, height: CELL });
  return cells;
}

function outline(bitmap: Bitmap, cell: Box): Shift[] {
  const points: Shift[] = [];
  for (let y = cell.y; y < Math.min(cell.y + CELL, bitmap.height); y++) {
    for (let x = cell.x; x < Math.min(cell.x + CELL, bitmap.width); x++)
      if (edge(bitmap, x, y) >= STRONG_EDGE) points.push([x, y]);
  }
  return points;
}

/** Outlines are compared, not colours, so a contrast fix or another image format changes nothing here. */
function survives(points: Shift[], bitmap: Bitmap, [dx, dy]: Shift): boolean {
  const missing = points.filter(([x, y]) =>
    NEARBY.every(([u, v]) => edge(bitmap, x + dx + u, y + dy + v) < FAINT_EDGE),
  );
  return missing.length < Math.max(6, points.length / 5);
}

/** How much of the detail in `box` is wrong, from 0; 1 if its tone is another altogether. */
function detailLost(before: Bitmap, after: Bitmap, box: Box, [dx, dy]: Shift, covers: Box[]): number {
  let [wrong, detail, tone, count] = [0, 0, 0, 0];
  const stride = Math.ceil(Math.sqrt((box.width * box.height) / 40_000));
  for (let y = Math.max(box.y, 0) + 2; y < Math.min(box.y + box.height, before.height) - 3; y += stride) {
    const row = covers.filter((cover) => y + 3 >= cover.y && y <= cover.y + cover.height);
    for (let x = Math.max(box.x, 0) + 2; x < Math.min(box.x + box.width, before.width) - 3; x += stride) {
      if (row.some((cover) => x + 3 >= cover.x && x <= cover.x + cover.width)) continue;
      const [a, b] = [grey(before, x, y), grey(after, x + dx, y + dy)];
      const [ax, ay] = [grey(before, x + 2, y) - a, grey(before, x, y + 2) - a];
      const [bx, by] = [grey(after, x + dx + 2, y + dy) - b, grey(after, x + dx, y + dy + 2) - b];
      wrong += (ax - bx) ** 2 + (ay - by) ** 2;
      detail += ax ** 2 + ay ** 2 + GRAIN;
      tone += Math.abs(a - b);
      count++;
    }
  }
  if (count === 0) return 0;
  return tone / count > MOST_TONE_CHANGE ? 1 : wrong / detail;
}

const shiftOf = ([{ box: a }, { box: b }]: [Item, Item]): Shift => [b.x - a.x, b.y - a.y];
export function comparePixels([before, ...again]: Originals<Bitmap>, after: Bitmap, match: Match): Difference[] {
  const { pairs, lost, added, restless } = match;
  const outlines = cellsOf(before)
    .map((cell) => ({ cell, points: outline(before, cell) }))
    .filter(({ points }) => points.length > 0);
  const failing = (bitmap: Bitmap, shifts: Shift[]) =>
    outlines.filter(({ points }) => !shifts.some((shift) => survives(points, bitmap, shift))).map(({ cell }) => cell);

  const unsteady = again.flatMap((bitmap) => failing(bitmap, [[0, 0]])).map((cell) => grow(cell, 2 * CELL));
  const live = pairs.map(([item]) => item).filter((item) => item.live);
  const masks = [...unsteady, ...[...restless, ...live, ...lost, ...added].map(({ box }) => grow(box, 4))];
  const common = [...tally(pairs.map((pair) => shiftOf(pair).join()))]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_SHIFTS);
  const shifts = common.map(([shift]) => shift.split(',').map(Number) as Shift);
  const changed = failing(after, [[0, 0], ...shifts]).filter((cell) => !masks.some((mask) => overlap(mask, cell)));
  // Where a label took room or a background was mended, boxes stretch and their borders go astray.
  const adjusted =
    added.length > 0 || pairs.some(([a, b]) => a.box.height < b.box.height || (a.contrast ?? 0) < (b.contrast ?? 0));
  const tolerated = adjusted ? 12 + outlines.length / 20 : 1;

  const covers = [...masks, ...pairs.filter(([{ kind }]) => kind === 'text').map(([{ box }]) => box)];
  const isPhoto = ({ kind, look, box }: Item) =>
    kind === 'picture' && look === undefined && Math.min(box.width, box.height) >= 2 * CELL;
  const degraded = pairs
    .filter(([item]) => isPhoto(item))
    .filter((pair) => {
      const [[{ box }], [dx, dy]] = [pair, shiftOf(pair)];
      const over = covers.filter((cover) => overlap(cover, box));
      const spoilt = (bitmap: Bitmap, shift: Shift) => detailLost(before, bitmap, box, shift, over) > MOST_DETAIL_LOST;
      return (
        NEARBY.every(([u, v]) => spoilt(after, [dx + u, dy + v])) && !again.some((bitmap) => spoilt(bitmap, [0, 0]))
      );
    })
    .map(([item]) => item);

  const severity = changed.length > tolerated ? 'broken' : 'noted';
  const places = changed.map(({ x, y }) => `(${x}, ${y})`);
  return [
    ...reportItems('broken', 'image', 'Pictures have lost their detail, or show something else', degraded),
    ...report(severity, 'appearance', 'The page looks different at', places).map((found) => ({
      ...found,
      boxes: changed,
    })),
  ];
}
