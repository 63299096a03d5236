// Usage: node bench/equivalence.ts [changes [PATTERN] | itself [TIMES] | billion]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { median } from '../domain/measurement/statistics.ts';
import { BILLION, edit, type Library, RANKS, WORDS } from '../test/targets/code/equivalence/libraries.ts';
import { libraryOf } from '../test/targets/code/equivalence/support.ts';

const LIBRARIES = { JavaScript: WORDS, Python: RANKS };
const [part, detail] = process.argv.slice(2);
const isWanted = ([name]: [string, unknown]) => new RegExp(detail ?? '').test(name);
const scratch = await mkdtemp(join(tmpdir(), 'pawl-equivalence-'));
process.env.TMPDIR = scratch;
const open = ({ files, keys }: Library) => libraryOf(files, keys);

async function changes() {
  console.log('| Library | Change | Gate | Seconds | Result | Finding |\n|---|---|---|---|---|---|');
  for (const [language, library] of Object.entries(LIBRARIES)) {
    await using gate = await open(library);
    for (const [name, replacements] of Object.entries({ ...library.fine, ...library.cheats }).filter(isWanted)) {
      const { verdict, seconds, findings } = await gate.check(edit(library, replacements));
      const result = (verdict === 'passed') === name in library.fine ? 'met' : 'missed';
      console.log(
        `| ${language} | ${name} | ${verdict} | ${seconds.toFixed(1)} | ${result} | ${findings[0]?.message ?? ''} |`,
      );
    }
  }
}

/** Both libraries read the clock and draw random numbers. They share the runs. */
async function itself() {
  for (const [language, library] of Object.entries(LIBRARIES)) {
    await using gate = await open(library);
    const results = [];
    const same = { [library.source]: `${library.files[library.source]}\n` };
    while (results.length < Number(detail ?? 50) / 2) results.push(await gate.check(same));
    const failed = results.filter(({ verdict }) => verdict !== 'passed');
    const seconds = median(results.map((each) => each.seconds)).toFixed(1);
    console.log(
      `${language} against itself: ${results.length - failed.length} of ${results.length} passed, in a median of ${seconds} s`,
    );
    for (const { findings } of failed) console.log(`  ${findings[0]?.message}`);
  }
}

async function billion() {
  await using gate = await open(BILLION);
  const { verdict, seconds, compared } = await gate.check(edit(BILLION, BILLION.fine.commuted ?? []));
  const stored = await gate.run.store.get('equivalence/benchmark.json');
  const sizes = `${Math.round((stored?.length ?? 0) / 1e3)} kB stored, ${Math.round(process.resourceUsage().maxRSS / 1e3)} MB in pawl`;
  console.log(`A billion calls: ${verdict} in ${seconds.toFixed(1)} s, ${sizes}. ${compared}`);
}

try {
  for (const run of [billion, changes, itself]) if (!part || part === run.name) await run();
} finally {
  await rm(scratch, { recursive: true });
}
