import type { Change } from '../../domain/candidate.ts';
import { type Aim, type Gate, PASSED } from './gate.ts';

export function checkNovelty({ fingerprint }: Change, aim: Aim) {
  const first = aim.kind === 'gain' && aim.tried[fingerprint];
  if (!first) return PASSED;
  return { status: 'failed', reason: { code: 'repeated', message: `It is the same change as #${first}.` } } as const;
}

export const novelty: Gate = { stage: 'draft', check: async (_, { change, aim }) => checkNovelty(change, aim) };
