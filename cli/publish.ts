import { parseInput } from '../domain/inputs.ts';
import { PublishInput } from '../domain/publish.ts';
import { startAndFollow } from './runs.ts';

export async function publish(id: string, { json }: { json?: boolean }) {
  await startAndFollow('publish', parseInput(PublishInput, { id }), { json });
}
