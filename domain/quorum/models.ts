/** What tells one agent's model from another's. Every agent of the config has this shape. */
export interface Identity {
  kind: string;
  model?: string;
  family?: string;
  run?: string;
  baseUrl?: string;
  protocol?: string;
}

const MAKERS: Record<string, string> = { codex: 'openai', claude: 'anthropic' };

/** Undefined where the config does not say and the endpoint is not the maker's own. */
export function familyOf({ family, kind, baseUrl, protocol }: Identity): string | undefined {
  const maker = protocol ?? MAKERS[kind];
  return baseUrl ? family : (family ?? maker);
}

/** A model's name without what gateways and snapshots add to it: `Vendor/m-4.1-2025-04-14:free` is `m-4-1`. */
const plainModel = (model: string) =>
  model
    .trim()
    .toLowerCase()
    .replace(/^(?:.*\/)?(?:[a-z]+\.)*/, '')
    .replace(/(?:[-:@](?:latest|free|nitro|floor|online|v\d+:\d+|\d{4}-?\d\d-?\d\d)|\[\w+\])+$/, '')
    .replace(/[._:]/g, '-');

/** `sh ./a.sh` and `./a.sh` are one command. */
const plainCommand = (run: string) =>
  run
    .replace(/['"]|(?<![\w.])\.\//g, '')
    .replace(/\s+/g, ' ')
    .replace(/^(?:sh|bash|node|python3?) /, '');

/** A maker's program picks the model itself when it is given none, or only a line's name without a version. */
function mayResolveTo(agent: Identity, other: Identity): boolean {
  if (!(agent.kind in MAKERS)) return false;
  if (!agent.model) return agent.kind === other.kind || familyOf(other) === MAKERS[agent.kind];
  return !/\d/.test(plainModel(agent.model)) && plainModel(other.model ?? '').includes(`-${plainModel(agent.model)}-`);
}

/** Whether two agents are, or may well be, one model. In doubt they are, since a false second opinion is worse than none. */
export function sameModel(a: Identity, b: Identity): boolean {
  if (mayResolveTo(a, b) || mayResolveTo(b, a)) return true;
  if (a.model && b.model) return plainModel(a.model) === plainModel(b.model);
  if (a.run && b.run) return plainCommand(a.run) === plainCommand(b.run);
  return a.kind === b.kind;
}

/** One name for an agent and all that are the same model as it, directly or by way of a third. */
export function modelKey(agent: Identity, others: Identity[]): string {
  // A set visits what is added while it is walked.
  const kin = new Set([agent]);
  for (const member of kin) for (const other of others) if (sameModel(member, other)) kin.add(other);
  const named = [...kin].flatMap(({ model }) => (model ? plainModel(model) : []));
  const unnamed = [...kin].map(({ run, kind }) => (run ? plainCommand(run) : kind));
  return named.sort()[0] ?? (unnamed.sort()[0] as string);
}
