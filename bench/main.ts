// `npm run bench` runs every benchmark, one after another; `npm run bench -- NAME [ARGS]` runs one.
import { globSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';
import { execa } from 'execa';

const known = globSync('*.ts', { cwd: import.meta.dirname })
  .map((file) => basename(file, '.ts'))
  .filter((name) => name !== 'main')
  .sort();
const [wanted, ...args] = process.argv.slice(2);
if (wanted && !known.includes(wanted)) {
  console.error(`There is no benchmark "${wanted}". There are: ${known.join(', ')}.`);
  process.exit(2);
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of wanted ? [wanted] : known) {
  console.log(`\n## ${name}\n`);
  const script = join(import.meta.dirname, `${name}.ts`);
  const { failed } = await execa(process.execPath, [script, ...args], { stdio: 'inherit', reject: false });
  if (failed) process.exitCode = 1;
}
