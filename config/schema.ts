import { z } from 'zod';
import { AgentConfig } from './agents.ts';
import { BehaviourConfig } from './behaviour.ts';
import { ConfinementConfig } from './confinement.ts';
import { FitnessConfig } from './fitness.ts';

export const Config = z.strictObject({
  fitness: FitnessConfig.prefault({}),
  behaviour: BehaviourConfig.prefault({}),
  confinement: ConfinementConfig.prefault({}),
  agents: z.record(z.string(), AgentConfig).default({}),
});
export type Config = z.infer<typeof Config>;
