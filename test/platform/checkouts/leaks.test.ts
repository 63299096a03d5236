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

test('a downloaded package that holds a weak password by chance stays whole', async () => {
  const setup = `. ./private/env
    for dir in $CARGO_HOME $CARGO_HOME/registry/src/auth-1.0.0 $GOMODCACHE/auth@v1.0.0; do
    mkdir -p $dir; echo $DB_PASSWORD > $dir/text; done`;
  const repo = repository({ '.gitignore': 'private\n' }, { copy: ['private'], setup });
  writeFiles(repo, { 'private/env': 'DB_PASSWORD=password123\n' });
  const { inBuild } = await (await worker()).begin(repo);
  const left = await inBuild('cd $CARGO_HOME/..; find cargo go -type f');
  expect(left.split('\n')).toEqual(['cargo/registry/src/auth-1.0.0/text', 'go/auth@v1.0.0/text']);
});
