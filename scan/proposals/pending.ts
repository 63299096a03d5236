import type { Proposal } from '../../domain/proposals/proposal.ts';
import { repositoryKey } from '../../platform/runs/context.ts';
import type { Store } from '../../platform/store/store.ts';

/** What was put before a person in one project, a proposal a line. What they decided is in each one's own record. */
export function pendingFile(store: Store, project: string) {
  const key = `repositories/${repositoryKey(project)}/pending.jsonl`;
  return {
    async read(): Promise<Map<string, Proposal>> {
      const lines = (await store.get(key))?.toString().split('\n').filter(Boolean) ?? [];
      return new Map(lines.map((line): Proposal => JSON.parse(line)).map((proposal) => [proposal.id, proposal]));
    },
    write: (proposals: Map<string, Proposal>) =>
      store.put(key, [...proposals.values()].map((proposal) => `${JSON.stringify(proposal)}\n`).join('')),
  };
}
