import { fusionOf, type RunRecord } from '../domain/record.ts';
import { count } from '../domain/text.ts';
import { fenced, section, table } from './text.ts';

export function fuseSections(record: RunRecord): string {
  const fusion = fusionOf(record);
  if (!fusion) return '';
  const { task, mode, rung, repairRounds, hurdles = [] } = fusion;
  const how = `Mode: ${mode}. Rung ${rung}, ${count(repairRounds, 'repair round')}.`;
  const rows = hurdles.map(({ step, result, message }) => [step, result, message]);
  return section('Fusion', fenced(task), how, rows.length > 0 && table(['Step', 'Result', 'Why'], rows));
}
