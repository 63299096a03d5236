import { readdirSync, readFileSync } from 'node:fs';

/** The live processes whose command line holds `text`. Linux only. */
export const processesWith = (text) =>
  readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text);
      } catch {
        return false;
      }
    })
    .map(Number);
