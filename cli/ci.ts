import { appendFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pawlHome } from '../config/home.ts';
import { PawlError } from '../domain/reasons.ts';
import type { RunRecord } from '../domain/record.ts';
import { openStore } from '../platform/store/index.ts';
import { type CiResult, ciSummary } from '../report/ci.ts';
import { printRow } from './terminal.ts';

const EXIT_STATUS: Record<CiResult, number> = { improved: 0, harmless: 0, regressed: 1, unjudged: 3 };

const append = (file: string, text: string) =>
  appendFile(file, text).catch((error) => {
    throw new PawlError('bad-input', `The summary cannot be written to ${file} (${error.code}).`);
  });

/** Runs `try`, then writes the summary and sets the exit status. A file that cannot be written is refused first. */
export async function tryInCi(
  run: () => Promise<RunRecord | undefined>,
  { summary: named = process.env.GITHUB_STEP_SUMMARY, json }: { summary?: string; json?: boolean },
) {
  const summary = named && resolve(named);
  if (summary) await append(summary, '');
  const record = await run();
  if (!record) return;
  const { result, headline, markdown } = ciSummary(record);
  const store = await openStore(pawlHome());
  const key = `runs/${record.id}/summary.md`;
  await store.put(key, markdown);
  if (summary) await append(summary, markdown);
  const stream = json ? process.stderr : process.stdout;
  printRow('summary', summary || store.locate(key), 'dim', stream);
  printRow('ci', headline, EXIT_STATUS[result] === 0 ? 'green' : 'red', stream);
  process.exitCode ||= EXIT_STATUS[result];
}
