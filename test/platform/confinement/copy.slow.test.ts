import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counter, FEW_SAMPLES, set, verdicts } from '../../support/counter.ts';
import { writeFiles } from '../../support/files.ts';
import { pawlAt } from '../../support/pawl.ts';

test("a copied folder's secrets reach no prompt, report or history, and a harmless setting changes nothing", async () => {
  const [password, key] = ['tiger-lily-at-noon', 'Vb83kQz0LmW7pXe2Rt5Y'];
  const login = btoa(`shop:${password}`);
  const steps = [
    `${set(60)}; touch src/bad`,
    `${set(50)}; echo https://assets.example-store.test > src/preconnect; echo "$prompt"`,
  ];
  const repo = counter(
    steps,
    {
      copy: ['.env', 'private'],
      checks: ['sh check.sh'],
      fitness: {
        command: { run: 'sh bench.sh', metrics: { duration: { goal: 'min', tolerance: 1 } } },
        samples: FEW_SAMPLES,
      },
    },
    {
      '.gitignore': '.env\nprivate/\n',
      'bench.sh': 'echo "{\\"duration\\": $(cat src/value), \\"items\\": $((1000 * 12345))}"\n',
      'check.sh': `test -e src/bad || exit 0
        . private/db/login.env
        echo "error: sent Basic $(printf "shop:$DB_PASSWORD" | base64), expected '$(cut -c1-12 private/key)...'"
        cat private/db/login.env; exit 1`,
    },
  );
  writeFiles(repo, {
    '.env': 'ASSETS=https://assets.example-store.test\nSORT_BY=duration\nMOST_ITEMS=12345000\n',
    'private/db/login.env': `DB_PASSWORD=${password}\n`,
    'private/key': `${key}\n`,
  });
  const pawl = pawlAt();
  await using _up = await pawl.up();
  const record = await pawl.json(['evolve', '--repo', repo, '--id', 'night', '--iterations', '2']);
  expect(verdicts(record)).toEqual(['discarded check-failed', 'kept improved']);

  const { stdout } = await pawl.temporal('workflow', 'show', '--workflow-id', 'night', '--output', 'json');
  const history = stdout.replace(/"data": "([\w+/=]*)"/g, (_, payload) => atob(payload));
  const stored = readdirSync(join(pawl.home, 'store'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
    .join('\n');
  expect(stored).toContain('Lower duration');
  for (const text of [stored, history]) {
    expect(text).toContain("expected '***...'");
    for (const secret of [password, key.slice(0, 12), login.slice(8, 24)]) expect(text).not.toContain(secret);
  }
});
