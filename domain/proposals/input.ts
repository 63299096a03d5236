import { z } from 'zod';
import { listUpTo, Name, RunInput } from '../inputs.ts';

export const HostName = z.string().regex(/^\w[\w.-]{0,99}$/, 'a host name has only letters, digits, ".", "_" and "-"');

/** Without `host`, the file's name stands for it. */
const ObservedFile = z.strictObject({ path: Name, host: HostName.optional() });
export type ObservedFile = z.infer<typeof ObservedFile>;

/** Relative paths start in the project's folder. */
export const ScanInput = RunInput.extend({
  observed: listUpTo(z.union([Name.transform((path) => ({ path })), ObservedFile]), 1000).default([]),
  /** JSON files with the findings of other tools. */
  findings: listUpTo(Name, 100).default([]),
  queue: z.boolean().default(false),
});
export type ScanInput = z.infer<typeof ScanInput>;
