import { nameFinder } from '../names.ts';
import type { Block, Doc } from '../read/markdown.ts';
import type { Claim } from './claim.ts';
import { HEDGE, proseClaims } from './prose.ts';
import { labelledClaims, tableClaims } from './tables.ts';

/** Docs and sections that tell of the past, the future, or what could be. */
const NOT_THE_PRESENT =
  /change-?log|\bchanges\b|release|history|\bnews\b|upgrad|migrat|roadmap|\btodo|\bplan(s|ned|ning)?\b|proposal|alternativ|example|template|\bspecs?\b|archive|legacy|deprecat|post-?mortem|incident|\bblog|\bposts\b|requirement|prerequisite|compatib|\b20\d\d-\d\d/i;

/** Code is an example, and so is what follows "You can also use:". */
const isSetAside = ({ under, kind, text, intro = '' }: Block) =>
  kind === 'code' ||
  HEDGE.test(intro) ||
  [...under, kind === 'heading' ? text : ''].some((heading) => NOT_THE_PRESENT.test(heading));

/** What docs state as true today. */
export function claimsIn(docs: Doc[], names: string[]): Claim[] {
  const current = docs
    .filter(({ file }) => !NOT_THE_PRESENT.test(file.path))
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
