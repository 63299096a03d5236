import { z } from 'zod';
import { variableName } from './values.ts';

/** A webhook's address is its password, so a config names only the variable that holds it. */
export const NotifyConfig = z.strictObject({
  urlEnv: variableName('expected the name of the variable that holds the address, not the address')
    .default('PAWL_NOTIFY_URL')
    .describe("The worker's variable that holds the webhook's address"),
  format: z
    .enum(['ntfy', 'slack', 'json'])
    .optional()
    .describe('By default ntfy or slack where the address tells, else json'),
});
export type NotifyConfig = z.infer<typeof NotifyConfig>;
