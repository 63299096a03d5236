// The output of a command that prints its own metrics: a JSON object as its last line, or `METRIC name=value` lines.

import { z } from 'zod';
import { sum } from '../../domain/lists.ts';
import type { Values } from '../../domain/measurement/samples.ts';
import { firstLine } from '../../domain/text.ts';
import { parseJson } from '../../platform/json.ts';
import { detectHarness } from './formats/index.ts';
import { type Mask, unmeasurable } from './sampling/execute.ts';

/** Beyond this, differences of differences could overflow. */
const LARGEST_VALUE = 1e100;

const METRIC_LINE = /^METRIC\s([^=]+)=(.*)$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const Metrics = z.record(z.string(), z.unknown()).catch({});

const lastOf = (lines: string[]) => lines.findLast((line) => line.trim())?.trim() ?? '';

function printedIn(lines: string[]): Map<string, unknown> {
  const fromLines = lines.flatMap((line) => {
    const [, name, value = ''] = METRIC_LINE.exec(line.trim()) ?? [];
    return name ? [[name.trim(), value.trim()] as const] : [];
  });
  return new Map([...fromLines, ...Object.entries(Metrics.parse(parseJson(lastOf(lines))))]);
}

function toNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && DECIMAL.test(value) ? Number(value) : value;
  return typeof number === 'number' && Math.abs(number) <= LARGEST_VALUE ? number : undefined;
}

/** The names that have a number. */
export const namesPrinted = (lines: string[]) =>
  [...printedIn(lines)].flatMap(([name, value]) => (toNumber(value) === undefined ? [] : name));

/** Also within a line, since a result can be spoilt by printing something before it. */
export function timesPrinted(names: string[], lines: string[]): number {
  const text = lines.join('\n');
  const mentions = [...text.matchAll(/"([^"\n]{1,100})"\s?:|METRIC[ \t]+([^=\n]{1,100})=/g)];
  return sum(mentions.map(([, key, name]) => Number(names.includes(key ?? name?.trim() ?? ''))));
}

export function readPrinted(names: string[], lines: string[], mask: Mask): Values {
  const printed = printedIn(lines);

  function numberNamed(name: string): number {
    const value = printed.get(name);
    const number = toNumber(value);
    if (number !== undefined) return number;
    if (printed.has(name)) {
      const shown = firstLine(mask(typeof value === 'object' ? JSON.stringify(value) : String(value)), 60) || 'nothing';
      const hint = value === null ? ' (JSON writes NaN and Infinity as null)' : '';
      throw unmeasurable(`printed ${shown} for "${name}", which is not a usable number${hint}.`);
    }
    const [last, harness] = [lastOf(lines), detectHarness(lines)];
    const what = last ? `no value for "${name}"; its last line is: ${firstLine(mask(last))}` : 'nothing.';
    const remedy = harness
      ? `To read the results that it does print, set \`format: ${harness}\`, or leave out \`metrics\`.`
      : `It must end with a line like {"${name}": 12.5}, or print METRIC ${name}=12.5.`;
    throw unmeasurable(`printed ${what}\n${remedy}`);
  }
  return Object.fromEntries(names.map((name) => [name, numberNamed(name)]));
}
