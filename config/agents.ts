import { z } from 'zod';
import { command, duration } from './values.ts';

const common = { family: z.string().optional(), timeout: duration.prefault('10m') };

export const AgentConfig = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('codex'), model: z.string().optional(), ...common }),
  z.strictObject({ kind: z.literal('command'), run: command, ...common }),
  z.strictObject({ kind: z.literal('recipes'), ...common }),
]);
export type AgentConfig = z.infer<typeof AgentConfig>;
