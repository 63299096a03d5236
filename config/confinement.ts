import { z } from 'zod';
import { listOf } from './values.ts';

const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable, without its value');

const hostPath = z.string().regex(/^(\/[^/]|~\/)/, 'must be a path below / or ~/');

const endpoint = z.string().refine((text) => {
  const url = URL.parse(text);
  return url?.hostname && (url.port || /^(http|ws)s?:$/.test(url.protocol));
}, 'must be a URL such as http://localhost:11434 or postgres://localhost:5432');

export const ConfinementConfig = z.strictObject({
  enabled: z.boolean().default(true).describe('With false, steps run with all your rights'),
  env: listOf(variable).default([]).describe('Names of variables that steps may see'),
  read: listOf(hostPath).default([]).describe('Paths that steps may read'),
  write: listOf(hostPath).default([]).describe('Paths that steps may write'),
  network: listOf(z.enum(['agent', 'setup', 'build', 'check', 'server', 'benchmark']))
    .default([])
    .describe('Kinds of step that may reach any public host'),
  endpoints: listOf(endpoint)
    .default([])
    .describe('URLs that steps and pages may reach, also on this machine or a private network'),
  maxMemoryMb: z.int().min(1).optional().describe("The most memory for one step; by default 75% of the machine's"),
  maxProcesses: z.int().min(16).max(1e6).default(8192).describe('The most processes and threads of one step'),
  maxDiskMb: z
    .int()
    .min(1)
    .optional()
    .describe('The most that one step may write; by default half of the free space, and at least 1000'),
});
export type ConfinementConfig = z.infer<typeof ConfinementConfig>;
