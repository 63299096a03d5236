import { z } from 'zod';
import { RunInput } from '../inputs.ts';

export const HostName = z.string().regex(/^\w[\w.-]{0,99}$/, 'a host name has only letters, digits, ".", "_" and "-"');

/** Without `host`, the file's name stands for it. */
const ObservedFile = z.strictObject({ path: z.string().min(1), host: HostName.optional() });
export type ObservedFile = z.infer<typeof ObservedFile>;

/** Relative paths start in the project's folder. */
export const ScanInput = RunInput.extend({
  observed: z
    .array(
      z.union([
        z
          .string()
          .min(1)
          .transform((path) => ({ path })),
        ObservedFile,
      ]),
    )
    .max(1000)
    .default([]),
  /** JSON files with the findings of other tools. */
  findings: z.array(z.string().min(1)).max(100).default([]),
  queue: z.boolean().default(false),
});
export type ScanInput = z.infer<typeof ScanInput>;
