import type { CDPSession, Protocol } from 'puppeteer-core';
import { sum } from '../../../domain/lists.ts';
import type { LoadedScript } from './rules/observation.ts';
import { addressOn } from './traffic.ts';

/** The `sourceURL` of pawl's own code in a page. */
export const OWN_SCRIPT = 'pptr:pawl';

const MOST_SCRIPTS = 500;

/** V8 lists ranges from the outside in, and an inner one overrides those around it. */
function executedRanges(functions: Protocol.Profiler.FunctionCoverage[]): [number, number][] {
  const ranges = functions
    .flatMap(({ ranges }) => ranges)
    .sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  const ran = Buffer.alloc(ranges.reduce((end, { endOffset }) => Math.max(end, endOffset), 0) + 1);
  for (const { count, startOffset, endOffset } of ranges) ran.fill(Number(count > 0), startOffset, endOffset);
  const found: [number, number][] = [];
  for (let start = ran.indexOf(1); start >= 0; ) {
    const end = ran.indexOf(0, start);
    found.push([start, end]);
    start = ran.indexOf(1, end);
  }
  return found;
}

/** The text of scripts, by hash. */
export type Sources = Map<string, string>;

/** Follows the site's own scripts in a tab, adding their text to `sources`. Counting what runs slows it down. */
export async function watchScripts(session: CDPSession, origin: string, sources: Sources, counting: boolean) {
  const scripts = new Map<string, LoadedScript>();
  const called = new Set<string>();
  session.on('Debugger.scriptParsed', ({ scriptId, url, hash, executionContextAuxData, scriptLanguage }) => {
    const address = addressOn(origin, url);
    const foreign =
      /^(https?|pptr):/.test(address) || !executionContextAuxData?.isDefault || scriptLanguage === 'WebAssembly';
    if (!foreign && scripts.size < MOST_SCRIPTS)
      scripts.set(scriptId, { hash, name: address || 'generated code', ran: [] });
  });
  await session.send('Debugger.enable');
  await session.send('Debugger.setSkipAllPauses', { skip: true });
  if (counting) {
    await session.send('Profiler.enable');
    await session.send('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  }

  /** The blocks executed since the last call, in functions that had not run before it. */
  async function takeSteps(): Promise<number> {
    if (!counting) return 0;
    let steps = 0;
    for (const { scriptId, functions } of (await session.send('Profiler.takePreciseCoverage')).result) {
      const script = scripts.get(scriptId);
      if (!script) continue;
      script.ran = script.ran.concat(executedRanges(functions));
      for (const { ranges } of functions) {
        const name = `${scriptId}:${ranges[0]?.startOffset}:${ranges[0]?.endOffset}`;
        const count = sum(ranges.map(({ count }) => count));
        if (count === 0 || called.has(name)) continue;
        called.add(name);
        steps += count;
      }
    }
    return steps;
  }

  return {
    takeSteps,
    cut: () => (scripts.size >= MOST_SCRIPTS ? [`${MOST_SCRIPTS} scripts`] : []),
    /** What ran since the last count will not be known to have run. */
    async forget() {
      if (counting) await session.send('Profiler.takePreciseCoverage');
    },
    async finish(): Promise<LoadedScript[]> {
      await takeSteps();
      for (const [scriptId, { hash }] of scripts) {
        if (sources.has(hash)) continue;
        // Generated code that has run its course may have been collected.
        const reply = await session.send('Debugger.getScriptSource', { scriptId }).catch(() => undefined);
        if (reply) sources.set(hash, reply.scriptSource);
      }
      return [...scripts.values()].filter(({ hash }) => sources.has(hash));
    },
  };
}
