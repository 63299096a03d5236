import { z } from 'zod';

/** A webhook's address is its password, so a config names only the variable that holds it. */
export const NotifyConfig = z.strictObject({
  urlEnv: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]{0,63}$/, 'expected the name of the variable that holds the address, not the address')
    .default('PAWL_NOTIFY_URL')
    .describe("The worker's variable that holds the webhook's address"),
  format: z
    .enum(['ntfy', 'slack', 'json'])
    .optional()
    .describe('By default ntfy or slack where the address tells, else json'),
});
export type NotifyConfig = z.infer<typeof NotifyConfig>;
