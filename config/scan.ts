import { z } from 'zod';
import { HostName } from '../domain/proposals/input.ts';
import { ProposalType } from '../domain/proposals/proposal.ts';
import { duration, globOf, listOf, projectPath } from './values.ts';

const MOST_HOSTS = 1000;

/** It runs unconfined, since it needs the user's keys and Docker's socket. So a config can name nothing but a listing. */
const LISTING =
  /^(sudo )?(docker|docker-compose|podman)( compose| (--context|-c|--file|-f|--project-name|-p|--project-directory) [\w./][\w./-]*)* ps$/;

const HostConfig = z.strictObject({
  stacks: listOf(globOf(projectPath))
    .default([])
    .describe('Globs of the compose files, or of their folders, that belong on this host'),
  run: z
    .string()
    .trim()
    .regex(LISTING, 'expected `docker ps` or `docker compose ps`, with no options after `ps`')
    .optional()
    .describe("Lists the host's containers; with `ssh`, by default `docker ps`"),
  ssh: z
    .string()
    .regex(/^\w[\w.@:/[\]-]*$/, 'expected an ssh destination, such as nas or admin@nas')
    .optional()
    .describe('The ssh destination to ask'),
  timeout: duration.prefault('30s').describe("The limit for the host's answer"),
});
export type HostConfig = z.infer<typeof HostConfig>;

export const ScanConfig = z.strictObject({
  ignore: listOf(globOf(projectPath)).default([]).describe('Globs of files to leave out'),
  records: listOf(globOf(projectPath))
    .default([])
    .describe('Globs of decision records that are not found by their names or folders'),
  facts: projectPath.optional().describe('The file of declared facts; by default facts.yaml'),
  hosts: z
    .record(HostName, HostConfig)
    .refine((hosts) => Object.keys(hosts).length <= MOST_HOSTS, `has more than the limit of ${MOST_HOSTS} hosts`)
    .default({}),
  openFor: duration.prefault('180d').describe('How long a record may stay open'),
  remindAfter: duration
    .optional()
    .describe('How long an approved task may stay undone before it is asked again; by default 30d'),
  mute: z
    .partialRecord(ProposalType, listOf(z.string().min(1).max(300), 1000))
    .optional()
    .describe('Subjects that are never proposed, by type'),
  snapshotAge: duration.prefault('7d').describe('The age at which a snapshot is stale'),
});
export type ScanConfig = z.infer<typeof ScanConfig>;
