import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { quoted, wordsOf } from '../shell.ts';
import { expandHome, statOf } from './paths.ts';

/** A step has a home of its own, but whoever runs `~/bin/agent.sh` means the script in theirs, if it is there. */
export const withUsersScripts = (command: string) =>
  wordsOf(command)
    .filter(({ isScript, index, text }) => isScript && command.startsWith('~/', index) && statOf(expandHome(text)))
    .reduceRight((text, { index }) => text.slice(0, index) + quoted(homedir()) + text.slice(index + 1), command);

/** The programs and scripts that a command names by absolute path. Its other arguments do not count. */
export const filesRunBy = (command: string | string[]) =>
  wordsOf(typeof command === 'string' ? command : command.map(quoted).join(' '))
    .filter(({ isScript, text }) => isScript && isAbsolute(text))
    .map(({ text }) => text);
