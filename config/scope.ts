import { z } from 'zod';
import { globOf, listOf } from './values.ts';

const globs = listOf(globOf(z.string().min(1).max(500)), 500);

export const ScopeConfig = z.strictObject({
  allow: globs.prefault(['**']).describe('Files that a candidate may change; a plain path also lifts its protection'),
  deny: globs.default([]).describe('Files that it may not change, whatever `allow` says'),
  unprotect: globs.default([]).describe('Tests, lockfiles or CI files that it may change after all'),
  maxFiles: z.int().min(1).max(10_000).default(200).describe('The most files that a candidate may change'),
  maxMegabytes: z.number().positive().max(100).default(5).describe('The largest diff'),
});
