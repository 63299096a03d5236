import type { Throttling } from '../../domain/measurement/results.ts';
import type { Depth, Values } from '../../domain/measurement/samples.ts';
import { createLighthouse } from '../../targets/site/lighthouse/index.ts';
import { openGate } from '../../test/support/gate.ts';

/** Adds to a sample's values the seconds that it took. */
export async function timed(sample: () => Promise<Values>): Promise<Values> {
  const began = performance.now();
  return { ...(await sample()), seconds: (performance.now() - began) / 1000 };
}

/** A page of a folder, sampled as a run does it: on pawl's host, with the throttling that its first sample calls for. */
export async function openPage(dir: string, page: string) {
  const stack = new AsyncDisposableStack();
  const { run } = stack.use(await openGate(dir, { fitness: { lighthouse: { serve: '.', pages: [page] } } }));
  const lighthouse = stack.adopt(createLighthouse(), (signal) => signal.close());
  const side = stack.use(await lighthouse.open(run, await run.build(dir), new AbortController().signal));
  const { paintedByScript } = await side.sample(page, 'full');
  const throttling: Throttling = paintedByScript ? 'applied' : 'simulated';
  if (paintedByScript) await side.sample(page, 'full', throttling);
  return {
    throttling,
    sample: (depth: Depth) => timed(async () => (await side.sample(page, depth, throttling)).values),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}
