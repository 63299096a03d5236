import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { parseJson } from '../platform/json.ts';

const MOST_PIECES = 200;

/** The JSON in a message: all of it, or else what stands in its code fences, on its lines, or amid its prose. */
function jsonIn(text: string): unknown[] {
  const whole = parseJson(text);
  if (whole !== undefined) return [whole];
  const pieces = [
    ...text.split(/^```(?:json)?[ \t\r]*$/im),
    ...text.split('\n').filter((line) => line.startsWith('{')),
    text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1),
  ];
  return pieces
    .slice(-MOST_PIECES)
    .map(parseJson)
    .filter((value) => value !== undefined);
}

/** The one reply in a message. Two that differ are none: either may be a quotation from what the agent was shown. */
export function readReply<Reply>(text: string, schema: z.ZodType<Reply>): { reply: Reply } | { problem: string } {
  const results = jsonIn(text).map((value) => schema.safeParse(value));
  const [reply, ...others] = results.flatMap((result) => (result.success ? [result.data] : []));
  if (others.some((other) => !isDeepStrictEqual(other, reply))) return { problem: 'it gave conflicting replies' };
  if (reply !== undefined) return { reply };
  const error = results.at(-1)?.error;
  if (error) return { problem: `its reply has the wrong shape: ${z.prettifyError(error).replace(/\s+/g, ' ')}` };
  return { problem: text.trim() ? `its reply is not JSON: ${text.trim().slice(0, 200)}` : 'its reply is empty' };
}

/** The lines of a stream of JSON events that have this shape. */
export const linesOf = <Line>(stream: string, schema: z.ZodType<Line>): Line[] =>
  stream.split('\n').flatMap((line) => schema.safeParse(parseJson(line)).data ?? []);

/** The words that ask a model for a reply. Not every endpoint can enforce a schema, and none is trusted to. */
export const askFor = (schema: z.ZodType) =>
  `Reply with one JSON object and nothing else. Its schema:\n${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }))}`;
