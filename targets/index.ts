import { COMMAND } from '../domain/measurement/describe.ts';
import { createCommandSignal } from './code/benchmark.ts';
import { createLighthouseSignal } from './site/lighthouse/index.ts';

/** One entry for each key under `fitness` that names a signal. */
export const createSignals = () => ({ command: createCommandSignal(), lighthouse: createLighthouseSignal() });

export type Signals = ReturnType<typeof createSignals>;

export const signalOf = (signals: Signals, source: string) => signals[source === COMMAND ? 'command' : 'lighthouse'];
