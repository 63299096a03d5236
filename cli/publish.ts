import { PublishInput, parseInput } from '../domain/inputs.ts';
import { startAndFollow } from './runs.ts';

export async function publish(id: string, { json }: { json?: boolean }) {
  await startAndFollow('publish', parseInput(PublishInput, { id }), { json });
}
