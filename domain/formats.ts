import { PawlError } from './reasons.ts';

/** Of all that a run keeps in the store. A change that older records would not fit raises it, and migrates them here. */
export const FORMAT_VERSION = 1;

/** Every stored record passes through here. To read a newer one by guesswork could lose what it holds. */
export function readable<Stored extends { formatVersion: number; id: string }>(stored: Stored): Stored {
  if (stored.formatVersion <= FORMAT_VERSION) return stored;
  throw new PawlError(
    'refused',
    `The run ${stored.id} is stored in format ${stored.formatVersion}, and this pawl knows only ${FORMAT_VERSION}. Upgrade pawl.`,
  );
}
