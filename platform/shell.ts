import { basename } from 'node:path';

/** A shell's operator, or one word with its quotes. */
const TOKEN = /[;&|()\n]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()'"\\])+/g;
const OPERATOR = /^[;&|()\n]$/;
/** What may stand before a program: an assignment, a keyword, or a wrapper with its options. */
const PREFIX = /^(?:\w+=.*|-.*|\d+[smh]?|[!{]|if|then|else|do|env|exec|nice|nohup|time|timeout|npx|uv|run)$/s;
const INTERPRETER = /^(?:\.|source|(?:ba|da|k|z)?sh|node|deno|bun|tsx|ts-node|python[\d.]*|ruby|perl|php)$/;
const INLINE_PROGRAM = /^(?:-[a-z]*c|-[mp]|-|--eval|--print)$/;
/** An interpreter's options that take the next word, which is therefore not its script. */
const TAKES_VALUE = /^(?:-[a-z]*o|-[rWX]|--(?:import|require|loader|env-file))$/;
/** Programs that look up what to run in a file of the working folder. */
const TASK_RUNNER = /^(?:(?:npm|pnpm) (?:-\S+ )*(?:run|start)|(?:yarn|make|just|deno task)(?!\S))/;

export interface Word {
  /** Without its quotes. */
  text: string;
  /** Where it starts in the command. */
  index: number;
  /** It names what a simple command runs. */
  isProgram: boolean;
  /** A program given by its path, or the script that an interpreter is given. */
  isScript: boolean;
}

/** The words of a shell command. An argument such as the file in `sed -i … index.html` is no script. */
export function wordsOf(command: string): Word[] {
  let expecting: 'program' | 'shell script' | 'script' | 'argument' = 'program';
  let previous = '';
  return [...command.matchAll(TOKEN)].map(({ 0: token, index }) => {
    const text = token.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3');
    let isProgram = false;
    let isScript = false;
    if (OPERATOR.test(token)) {
      // The & of `2>&1` starts no command.
      if (command[index - 1] !== '>') expecting = 'program';
    } else if (/^\d*[<>]/.test(token)) {
      expecting = 'argument';
    } else if (expecting === 'program' && !PREFIX.test(text)) {
      isProgram = true;
      isScript = text.includes('/');
      const script = text.endsWith('sh') ? 'shell script' : 'script';
      expecting = INTERPRETER.test(basename(text)) ? script : 'argument';
    } else if (expecting.endsWith('script') && TAKES_VALUE.test(previous)) {
      isScript = text.startsWith('./');
    } else if (expecting.endsWith('script')) {
      const inline = INLINE_PROGRAM.test(text) || (text === '-e' && expecting === 'script');
      isScript = !text.startsWith('-') && text !== 'run';
      if (inline || isScript) expecting = 'argument';
    }
    previous = text;
    return { text, index, isProgram, isScript };
  });
}

export const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

export const isRelative = ({ text }: Word) => /^[^/~$`]/.test(text);

/** Whether a command reaches code in its working folder by a way that `wordsOf` does not show as a script. */
export function hidesScripts(command: string): boolean {
  const words = wordsOf(command);
  return words.some(({ text, index, isProgram }, at) => {
    if (!isProgram) return false;
    const [option, inline] = words.slice(at + 1);
    if (!text.endsWith('sh') || !/^-[a-z]*c$/.test(option?.text ?? '')) return TASK_RUNNER.test(command.slice(index));
    const inner = inline?.text ?? '';
    return hidesScripts(inner) || wordsOf(inner).some((word) => word.isScript && isRelative(word));
  });
}
