import { PawlError } from '../../../domain/reasons.ts';
import { serveSite, siteConfig } from '../../browser/site.ts';
import type { FitnessSignal, Reading } from '../signal.ts';
import { fingerprintFolder } from './fingerprint.ts';
import { createSampler } from './sampler.ts';

/** On pawl's own static server this audit faults only that server, which no change to the site can mend. */
const ABOUT_THE_HOST = 'document-latency-insight';

/** A page can show whatever its server knows, so every text from it is masked. */
const masked = (reading: Reading, mask: (text: string) => string): Reading =>
  JSON.parse(JSON.stringify(reading), (_, value) => (typeof value === 'string' ? mask(value) : value));

export function createLighthouseSignal(): FitnessSignal {
  const sampler = createSampler();
  return {
    async fingerprint(run, build) {
      const { serve } = siteConfig(run);
      return serve === undefined ? undefined : fingerprintFolder(run, build, serve);
    },

    async open(run, build, signal) {
      const { device, start, timeout } = siteConfig(run);
      const site = await serveSite(run, build, signal);
      const mask = (text: string) => run.confinement.mask(text);
      const visited = new Set<string>();
      return {
        async sample(page, depth) {
          const coldServer = start !== undefined && !visited.has(page);
          visited.add(page);
          const reading = await sampler
            .sample({ site, page, device, depth, coldServer }, timeout, signal)
            .catch((error) => {
              throw error instanceof PawlError ? new PawlError(error.code, mask(error.message)) : error;
            });
          return masked(
            { ...reading, audits: reading.audits?.filter(({ id }) => start || id !== ABOUT_THE_HOST) },
            mask,
          );
        },
        [Symbol.asyncDispose]: () => site[Symbol.asyncDispose](),
      };
    },

    close: sampler.close,
  };
}
