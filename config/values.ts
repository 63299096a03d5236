import { posix } from 'node:path';
import ms, { type StringValue } from 'ms';
import { z } from 'zod';

const LONGEST_MS = ms('366d');
const MOST_WILDCARDS = 4;

/** A span such as `90s` or `10m`, parsed to milliseconds. A bare number is refused: its unit would be a guess. */
export const duration = z
  .string({ error: 'expected a duration with a unit, such as 90s, 10m or 8h' })
  .transform((text, context) => {
    const millis = /^[\d. ]+[a-z]+$/i.test(text) ? ms(text as StringValue) : undefined;
    if (millis && millis <= LONGEST_MS) return Math.ceil(millis);
    context.addIssue(`"${text}" is not a duration from 1ms to 366d; write it as 90s, 10m or 8h`);
    return z.NEVER;
  });

/** A shell command. YAML reads a bare `true` or `false` as a boolean, and both are programs too. */
export const command = z.preprocess(
  (value) => (typeof value === 'boolean' ? String(value) : value),
  z.string().trim().min(1),
);

/** Upper case only, so that a secret pasted in place of its variable's name is refused. The error never repeats it. */
export const variableName = (error: string) => z.string().regex(/^[A-Z_][A-Z0-9_]{0,63}$/, error);

/** A list, which may be written as its only item. */
export const listOf = <Item extends z.ZodType>(item: Item, most = 100) =>
  z.preprocess((value) => (Array.isArray(value) ? value.slice(0, most + 1) : [value]), z.array(item).max(most));

/** A path in the project, relative to its folder, without `./` or a trailing slash. */
export const projectPath = z
  .string()
  .min(1)
  .max(1000)
  .transform((path) => posix.normalize(path).replace(/(.)\/$/, '$1'))
  .refine((path) => !posix.isAbsolute(path) && path.split('/')[0] !== '..', 'must be a path inside the project');

/** A glob becomes a regular expression, whose time on a long path is that length to the power of its wildcards. */
function isQuickToMatch(glob: string): boolean {
  const isFew = (wildcard: RegExp) => (text: string) => text.split(wildcard).length - 1 <= MOST_WILDCARDS;
  return glob.split(',').every(isFew(/\*\*/)) && glob.split(/[,/]/).every(isFew(/\*+/));
}

const TOO_WILD = `has more than the limit of ${MOST_WILDCARDS} \`*\` in one name, or of ${MOST_WILDCARDS} \`**\``;

/** Limits a text that is matched against paths, which an agent may choose. */
export const globOf = <Text extends z.ZodType<string>>(text: Text) => text.refine(isQuickToMatch, TOO_WILD);

type Check<Value> = (value: Value, refuse: (path: PropertyKey[], message: string) => void) => void;

/** A rule that spans several keys, for `superRefine`. */
export function rule<Value>(check: Check<Value>) {
  return (value: Value, context: z.RefinementCtx) =>
    check(value, (path, message) => context.addIssue({ code: 'custom', path, message }));
}
