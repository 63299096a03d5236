import { styleText } from 'node:util';
import type { RunEvent } from '../domain/events.ts';
import { printable } from '../domain/text.ts';

type Style = Parameters<typeof styleText>[0];
export type Output = NodeJS.WriteStream;

const COLOURS: Partial<Record<RunEvent['code'], Style>> = {
  kept: 'green',
  approved: 'green',
  applied: 'green',
  published: 'green',
  total: 'green',
  escalated: 'magenta',
  waiting: 'cyan',
  dropped: 'yellow',
  fallback: 'yellow',
  retry: 'yellow',
  ignored: 'yellow',
  'gate-failed': 'yellow',
  blocked: 'yellow',
  held: 'red',
  expired: 'red',
  failed: 'red',
};

const LABEL_WIDTH = 16;
const MOST_LINES = 16;

/** Prints text that may come from an agent, a page or a repository, and so must not steer the terminal. */
export const print = (text = '', stream: Output = process.stdout) => void stream.write(`${printable(text)}\n`);

export const printJson = (value: unknown) => void process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);

/** A label in a column of its own, and a text beside it. */
export function printRow(label: string, text: string, style: Style = 'dim', stream: Output = process.stdout) {
  const lines = printable(text).split('\n');
  const shown = lines.length > MOST_LINES ? [...lines.slice(0, 2), '…', ...lines.slice(3 - MOST_LINES)] : lines;
  const head = styleText(style, `${printable(label)} `.padEnd(LABEL_WIDTH), { stream });
  stream.write(`${head}${shown.join(`\n${' '.repeat(LABEL_WIDTH)}`)}\n`);
}

export function printEvent({ code, message, candidate }: RunEvent, stream?: Output) {
  printRow(candidate ? `#${candidate} ${code}` : code, message, COLOURS[code], stream);
}

/** Names a file of the store that a command did without. */
export const printDamage = ({ message }: { message: string }) => printRow('damaged', message, 'red', process.stderr);

/** Columns that line up. The last is not padded. */
export function printTable(rows: string[][]) {
  const widthOf = (column: number) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, column) => widthOf(column)) ?? [];
  const padded = (cell: string, column: number) => cell.padEnd(widths[column] ?? 0);
  for (const row of rows) print(row.map(padded).join('  ').trimEnd());
}

/** A line that is rewritten in place. Where there is no terminal, it is not shown. */
export function statusLine(stream: Output) {
  const write = (text: string) => void (stream.isTTY && stream.write(`\r\x1b[2K${text}`));
  return {
    show: (text: string) => write(styleText('dim', printable(text).slice(0, (stream.columns || 80) - 1), { stream })),
    clear: () => write(''),
  };
}
