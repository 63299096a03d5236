import { fusionOf, type RunRecord } from '../domain/record.ts';
import { count } from '../domain/text.ts';
import { fenced, section, table } from './text.ts';

export function fuseSections(record: RunRecord): string {
  const fusion = fusionOf(record);
  if (!fusion) return '';
  const { task, mode, rung, repairRounds, hurdles = [] } = fusion;
  return section(
    'Fusion',
    fenced(task),
    `Mode: ${mode}. Rung ${rung}, ${count(repairRounds, 'repair round')}.`,
    hurdles.length > 0 &&
      table(
        ['Step', 'Result', 'Why'],
        hurdles.map(({ step, result, message }) => [step, result, message]),
      ),
  );
}
