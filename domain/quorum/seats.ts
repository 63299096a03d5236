import { familyOf, type Identity, modelKey, sameModel } from './models.ts';
import { folded } from './rule.ts';
import type { Seat } from './votes.ts';

/** Says for each seat which model is behind it, and whether that made the change. A name need not be an agent's. */
export function identify(seats: Seat[], agents: Record<string, Identity>, authors: string[]) {
  const agentNamed = (name: string) =>
    Object.hasOwn(agents, name)
      ? agents[name]
      : Object.entries(agents).find(([other]) => folded(other) === folded(name))?.[1];
  const identities = seats.map(
    ({ reviewer, model, family }) => agentNamed(reviewer) ?? (model ? { kind: 'api', model, family } : undefined),
  );
  const known = identities.filter((identity) => identity !== undefined);
  return seats.map((seat, index) => {
    const identity = identities[index];
    const isAuthor = (author: string) => {
      const other = agentNamed(author) ?? { kind: 'author', model: author };
      return folded(author) === folded(seat.reviewer) || (identity !== undefined && sameModel(identity, other));
    };
    const behind = identity && { model: modelKey(identity, known), family: familyOf(identity) };
    return { ...seat, ...behind, byAuthor: authors.some(isAuthor) };
  });
}
