import { z } from 'zod';
import { HostName } from '../domain/proposals/input.ts';
import { duration, listOf, projectPath } from './values.ts';

/** It runs unconfined, since it needs the user's keys and Docker's socket. So a config can name nothing but a listing. */
const LISTING =
  /^(sudo )?(docker|docker-compose|podman)( compose| (--context|-c|--file|-f|--project-name|-p|--project-directory) [\w./][\w./-]*)* ps$/;

const HostConfig = z.strictObject({
  /** Globs of the compose files, or of their folders, that belong on this host. */
  stacks: listOf(projectPath).default([]),
  /** Lists the host's containers. With `ssh`, it defaults to `docker ps`. */
  run: z
    .string()
    .trim()
    .regex(LISTING, 'expected `docker ps` or `docker compose ps`, with no options after `ps`')
    .optional(),
  ssh: z
    .string()
    .regex(/^\w[\w.@:/[\]-]*$/, 'expected an ssh destination, such as nas or admin@nas')
    .optional(),
  timeout: duration.prefault('30s'),
});
export type HostConfig = z.infer<typeof HostConfig>;

export const ScanConfig = z.strictObject({
  ignore: listOf(projectPath).default([]),
  /** Globs of decision records that are not found by their names or folders. */
  records: listOf(projectPath).default([]),
  facts: projectPath.optional(),
  hosts: z.record(HostName, HostConfig).default({}),
  openFor: duration.prefault('180d'),
  snapshotAge: duration.prefault('7d'),
});
export type ScanConfig = z.infer<typeof ScanConfig>;
