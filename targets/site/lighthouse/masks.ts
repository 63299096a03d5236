import type { Reading } from './protocol.ts';

/**
 * A page can show whatever its server knows, so every text from it is masked. Lighthouse's and pawl's own words are
 * not, since a harmless value of `copy` must not garble them.
 */
export function maskReading({ audits, controls, ...rest }: Reading, mask: (text: string) => string): Reading {
  const masked = <Part extends object>(part: Part): Part =>
    JSON.parse(JSON.stringify(part), (_key, value) => (typeof value === 'string' ? mask(value) : value));
  return {
    ...masked(rest),
    audits: audits?.map(({ id, page, category, ...seen }) => ({ id, page, category, ...masked(seen) })),
    controls: controls?.map(({ use, ...seen }) => ({ use, ...masked(seen) })),
  };
}
