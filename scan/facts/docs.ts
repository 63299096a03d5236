import { nameFinder } from '../names.ts';
import type { Block, Doc } from '../read/markdown.ts';
import { isKeptCurrent, NOT_THE_PRESENT } from '../read/places.ts';
import type { Claim } from './claim.ts';
import { HEDGE, proseClaims } from './prose.ts';
import { labelledClaims, tableClaims } from './tables.ts';

/** Tests run images of their own. */
const OF_TESTS = /(^|\/)(ci|ci-?cd|tests?|testing)\.\w+$/i;

/** Code is an example, and so is what follows "You can also use:". */
export const isSetAside = ({ under, kind, text, intro = '' }: Block) =>
  kind === 'code' ||
  HEDGE.test(intro) ||
  [...under, kind === 'heading' ? text : ''].some((heading) => NOT_THE_PRESENT.test(heading));

/** What docs state as true today. */
export function claimsIn(docs: Doc[], names: string[]): Claim[] {
  const current = docs
    .filter(({ file }) => isKeptCurrent(file.path) && !OF_TESTS.test(file.path))
    .flatMap((doc) => doc.blocks.filter((block) => !isSetAside(block)).map((block) => ({ doc, block })));
  const tabled = current.flatMap(({ doc, block }) => tableClaims(doc, block));
  const known = new Set([...names, ...tabled.map(({ key }) => key)]);
  const mentionsIn = nameFinder(known);
  return [
    ...tabled,
    ...current.flatMap(({ doc, block }) => [
      ...labelledClaims(doc, block, known),
      ...proseClaims(doc, block, mentionsIn),
    ]),
  ];
}
