import { parseEnv } from 'node:util';
import type { Citation } from '../../../domain/proposals/proposal.ts';
import { cite, type File } from '../read/files.ts';

export type Variables = Map<string, { value: string | undefined; citation: Citation }>;

interface Interpolated {
  /** Undefined if it needs a variable that the repository does not set: the host may. */
  text: string | undefined;
  /** Where the variables in it were set. */
  citations: Citation[];
}

const LONGEST_VALUE = 4096;

/** `$$`, `$NAME`, or the start of `${NAME}` or `${NAME:-word}`; a `${` that Compose refuses; or the brace that ends a word. */
const TOKEN = /\$\$|\$([a-z_]\w*)|\$\{([a-z_]\w*)(?:\}|(:?)([-+?]))|\$\{|\}/gi;

/** Interpolation as the Compose specification defines it. pawl's own environment takes no part. */
export function interpolate(template: string, variables: Variables): Interpolated {
  const citations: Citation[] = [];
  const tokens = template.matchAll(TOKEN);
  let position = 0;

  function substitute([token, bare, braced, colon, operator]: RegExpExecArray): string | undefined {
    const name = bare ?? braced;
    if (!name) return token === '${' ? undefined : token[0];
    const word = operator && expand(true);
    const variable = variables.get(name);
    if (variable) citations.push(variable.citation);
    const set = variable !== undefined && !(colon && variable.value === '');
    if (operator === '+') return set ? word : '';
    return set ? variable.value : operator === '-' ? word : undefined;
  }

  function expand(nested: boolean): string | undefined {
    const parts: (string | undefined)[] = [];
    const joined = () => (parts.includes(undefined) ? undefined : parts.join(''));
    for (let next = tokens.next(); !next.done; next = tokens.next()) {
      parts.push(template.slice(position, next.value.index));
      position = next.value.index + next.value[0].length;
      if (nested && next.value[0] === '}') return joined();
      parts.push(substitute(next.value));
    }
    parts.push(nested ? undefined : template.slice(position));
    return joined();
  }

  const text = expand(false);
  return { text: (text?.length ?? 0) > LONGEST_VALUE ? undefined : text, citations };
}

/** The variables of env files. Later files win over earlier ones, and `outer` over all. */
export function readVariables(files: File[], outer: Variables = new Map()): Variables {
  const variables = new Map(outer);
  for (const file of files) {
    // Line by line, to know where each is set. A value of several lines is never an image or a port.
    for (const [index, line] of file.lines.entries()) {
      for (const [name, value = ''] of Object.entries(parseEnv(line))) {
        if (outer.has(name)) continue;
        const literal = line.includes(`'${value}'`);
        variables.set(name, {
          value: literal ? value : interpolate(value, variables).text,
          citation: cite(file, index + 1),
        });
      }
    }
  }
  return variables;
}
