import type { Throttling } from '../../../domain/measurement/results.ts';
import type { Depth } from '../../../domain/measurement/samples.ts';
import { PawlError } from '../../../domain/reasons.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import type { Run, RunCommits, RunConfig, RunFiles } from '../../../platform/runs/run.ts';
import { controlsOf, knowledgeOf } from '../knowledge.ts';
import { siteConfig } from '../tab.ts';
import { unmeasurable } from './failures.ts';
import { fingerprintFolder } from './fingerprint.ts';
import { maskReading } from './masks.ts';
import type { Reading, SampleRequest } from './protocol.ts';
import { createSampler } from './sampler.ts';

/** On pawl's own static server this audit faults only that server, which no change to the site can mend. */
const ABOUT_THE_HOST = 'document-latency-insight';

type LoadRequest = Omit<SampleRequest, 'site' | 'device' | 'coldServer'>;

/** What a load must find out beyond its numbers, given what is known of the page; and how to keep that. */
async function planLoad(
  run: RunConfig & RunFiles & RunCommits,
  commit: string,
  wanted: Pick<LoadRequest, 'page' | 'depth' | 'throttling'>,
) {
  const { page, depth, throttling } = wanted;
  const known = knowledgeOf(run, commit);
  const { activeMs, needsApplied } = await known.habits(page);
  const isFirst = activeMs?.[throttling] === undefined;
  // Most candidates lose on their first sample, and how their pages paint is then of no interest.
  const isOfInterest = !isFirst || commit === run.start;
  const isOpen = needsApplied === undefined && throttling === 'simulated' && !siteConfig(run).throttling;
  const probesPaint = isOfInterest && isOpen;
  const advises = depth === 'full' && (isFirst || !(await known.facts(page)));
  return {
    request: { ...wanted, activeMs: activeMs?.[throttling], probesPaint, advises },
    async learn(reading: Reading) {
      if (isFirst) await known.addHabits(page, { activeMs: { ...activeMs, [throttling]: reading.activeMs } });
      if (probesPaint) await known.addHabits(page, { needsApplied: reading.paintedByScript });
    },
  };
}

/** Samples pages with a browser that it keeps warm. */
export function createLighthouse() {
  const sampler = createSampler();
  return {
    async fingerprint(run: Run, build: Checkout) {
      const { serve } = siteConfig(run);
      return serve === undefined ? undefined : fingerprintFolder(run, build, serve);
    },

    async open(run: Run, build: Checkout, signal: AbortSignal) {
      const config = siteConfig(run);
      const { hostSite } = await import('../host/index.ts');
      const hosted = await hostSite(run, build, signal);
      const known = knowledgeOf(run, build.commit);
      const mask = (text: string) => run.confinement.mask(text);
      const retaken = new Set<string>();
      const visited = new Set<string>();

      async function take(request: LoadRequest): Promise<Reading> {
        const { page, depth, throttling } = request;
        const coldServer = config.start !== undefined && !visited.has(page);
        visited.add(page);
        // Applied throttling is a pace of its own.
        hosted.prepare({ paced: depth !== 'input' && throttling === 'simulated', writes: depth !== 'input' });
        const whole = { ...request, site: hosted.site, device: config.device, coldServer };
        const reading = await sampler.sample(whole, config.timeout, signal).catch((error) => {
          if (error instanceof PawlError) error.message = mask(error.message);
          return hosted.blame(error);
        });
        return maskReading(reading, mask);
      }

      async function sampleInput(page: string, throttling: Throttling): Promise<Reading> {
        const { read, save } = controlsOf(run, page);
        const controls = await read();
        const activeMs = (await known.habits(page)).activeMs?.simulated;
        const reading = await take({ page, depth: 'input', throttling, activeMs, controls });
        if (!Array.isArray(controls)) await save(reading.controls ?? []);
        return reading;
      }

      /** A file that came from its real host came at another pace than it will from the recording. */
      async function takeRecorded(request: LoadRequest): Promise<Reading> {
        const fetched = hosted.fetches();
        const first = await take(request);
        if (hosted.fetches() === fetched || retaken.has(request.page)) return first;
        retaken.add(request.page);
        return take(request);
      }

      async function sampleLoad(page: string, depth: Depth, throttling: Throttling): Promise<Reading> {
        const { request, learn } = await planLoad(run, build.commit, { page, depth, throttling });
        const reading = await takeRecorded(request);
        // Without that host's files the page only seems faster. The behaviour gate would say so, and ask a person.
        if (hosted.refused.size > 0 && !run.config.behaviour.enabled)
          throw unmeasurable(
            page,
            `it uses hosts that the starting commit does not: ${mask([...hosted.refused].join(', '))}.`,
          );
        await learn(reading);
        const audits = reading.audits?.filter(({ id }) => config.start || id !== ABOUT_THE_HOST);
        return { ...reading, audits, warnings: [...hosted.warnings().map(mask), ...reading.warnings] };
      }

      return {
        sample: (page: string, depth: Depth, throttling: Throttling = 'simulated') =>
          depth === 'input' ? sampleInput(page, throttling) : sampleLoad(page, depth, throttling),
        [Symbol.asyncDispose]: () => hosted[Symbol.asyncDispose](),
      };
    },

    close: sampler.close,
  };
}
