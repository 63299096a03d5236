import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { repository } from '../../support/pawl.ts';
import { shell, worker } from './support.ts';

test('a credential that `setup` leaves among the packages reaches builds, and no builder', async () => {
  const setup = `. ./private/env; mkdir -p node_modules/.client node_modules/form generated $CARGO_HOME
    echo "url=https://$API_TOKEN@api.invalid" > node_modules/.client/plain
    printf "app:$API_TOKEN" | base64 > node_modules/.client/login
    echo "token = $API_TOKEN" > $CARGO_HOME/credentials.toml
    echo "$DB_PASSWORD" > generated/word
    echo "<input type=$DB_PASSWORD>" > node_modules/form/index.html`;
  const repo = repository({ '.gitignore': 'private\n' }, { copy: ['private'], setup });
  writeFiles(repo, { 'private/env': 'API_TOKEN=q7Lm2Xv9Rb4Tz8Kc\nDB_PASSWORD=checkbox\n' });
  const { run, inBuild } = await (await worker()).begin(repo);
  const list = 'find node_modules generated $CARGO_HOME -type f | sort';
  expect((await inBuild(list)).split('\n')).toHaveLength(4);
  await using draft = await run.checkout(run.start);
  expect(await shell(run, draft, list)).toBe('node_modules/form/index.html');
});
