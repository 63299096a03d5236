import type { Citation } from '../../../domain/proposals/proposal.ts';
import { breaksIn, cite, type File } from '../../read/files.ts';

export type Variables = Map<string, { value: string | undefined; citation?: Citation }>;

interface Interpolated {
  /** Undefined if it needs a variable that the repository does not set: the host may. */
  text: string | undefined;
  /** Where the variables in it were set. */
  citations: Citation[];
}

const LONGEST_VALUE = 4096;

/** `$$`, `$NAME`, or the start of `${NAME}` or `${NAME:-word}`; a `${` that Compose refuses; or a brace. */
const TOKEN = /\$\$|\$([a-z_]\w*)|\$\{([a-z_]\w*)(?:\}|(:?)([-+?]))|\$\{|[{}]/gi;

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
    if (variable?.citation) citations.push(variable.citation);
    const set = variable !== undefined && !(colon && variable.value === '');
    if (operator === '+') return set ? word : '';
    if (set) return variable.value;
    return operator === '-' ? word : undefined;
  }

  function expand(nested: boolean): string | undefined {
    const parts: (string | undefined)[] = [];
    let depth = 0;
    const joined = () => (parts.includes(undefined) ? undefined : parts.join(''));
    for (let next = tokens.next(); !next.done; next = tokens.next()) {
      parts.push(template.slice(position, next.value.index));
      position = next.value.index + next.value[0].length;
      if (nested && next.value[0] === '}' && depth-- === 0) return joined();
      if (next.value[0] === '{') depth++;
      parts.push(substitute(next.value));
    }
    parts.push(nested ? undefined : template.slice(position));
    return joined();
  }

  const text = expand(false);
  return { text: (text?.length ?? 0) > LONGEST_VALUE ? undefined : text, citations };
}

/** `NAME=value` or `NAME: value`. Within quotes, a value may have several lines. Node's `parseEnv` reads another dialect. */
const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\n]*))/gms;
const ESCAPES: Record<string, string> = { $: '$$', n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\' };

function valueIn([, , single, double, bare = '']: RegExpExecArray, variables: Variables) {
  if (single !== undefined) return single.replaceAll("\\'", "'");
  const template = double?.replace(/\\(.)/g, (whole, letter) => ESCAPES[letter] ?? whole);
  return interpolate(template ?? bare.replace(/ #.*/, '').trimEnd(), variables).text;
}

/** The variables of env files. Later files win over earlier ones, and `outer` over all. */
export function readVariables(files: File[], outer: Variables = new Map()): Variables {
  const variables = new Map(outer);
  for (const file of files) {
    let [line, counted] = [1, 0];
    for (const assignment of file.text.matchAll(ASSIGNMENT)) {
      line += breaksIn(file.text.slice(counted, assignment.index));
      counted = assignment.index;
      const [, name = ''] = assignment;
      if (!outer.has(name)) variables.set(name, { value: valueIn(assignment, variables), citation: cite(file, line) });
    }
  }
  return variables;
}
