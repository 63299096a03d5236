import { pawlHome } from '../config/home.ts';
import { duration } from '../config/values.ts';
import { parseInput } from '../domain/inputs.ts';
import { openStore } from '../platform/store/index.ts';
import { collectGarbage } from '../records/gc.ts';
import { PAWL } from './result.ts';
import { print, printDamage, printJson, printRow } from './terminal.ts';

export async function gc({ olderThan, dryRun = false, json }: { olderThan: string; dryRun?: boolean; json?: boolean }) {
  const home = pawlHome();
  const before = Date.now() - parseInput(duration, olderThan);
  const damages: Error[] = [];
  const onDamage = (damage: Error) => void damages.push(damage);
  const store = await openStore(home);
  const { unclaimed, ...removed } = await collectGarbage({ home, store, before, dryRun, onDamage });
  damages.forEach(printDamage);
  if (damages.length > 0)
    print('A damaged run that stays keeps every commit that it may need, until you remove its folder.', process.stderr);
  if (json) return printJson({ ...removed, unclaimed });
  const kinds = Object.entries(removed).filter(([, names]) => names.length > 0);
  if (kinds.length === 0) print(`There is nothing to remove that ended more than ${olderThan} ago.`);
  else print(dryRun ? 'These would be removed:' : 'Removed:');
  for (const [kind, names] of kinds) printRow(kind, kind === 'runs' ? names.join('\n') : String(names.length));
  if (unclaimed.length === 0) return;
  print(`These are approved and on no branch yet, so they stay until \`${PAWL} approve ID --apply\`:`);
  printRow('runs', unclaimed.join('\n'));
}
