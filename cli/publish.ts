import { resolve } from 'node:path';
import { parseInput } from '../domain/inputs.ts';
import { PublishInput } from '../domain/pull-request.ts';
import { startAndFollow } from './runs.ts';

export async function publish(id: string, { json, repo }: { json?: boolean; repo?: string }) {
  const input = parseInput(PublishInput, { id, repo: repo && resolve(repo), cwd: process.cwd() });
  await startAndFollow('publish', input, { json });
}
