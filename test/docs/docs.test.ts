import { existsSync, globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as words } from 'shell-quote';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import { createProgram } from '../../cli/program.ts';
import { jsonSchema } from '../../config/json-schema.ts';
import { parseConfig } from '../../config/load.ts';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { configReference, keysOf } from '../../scripts/reference.ts';
import { anchorsOf, blocksOf, linksOf, PAGES, read } from './pages.ts';

const commandsOf = (command) => command.commands.flatMap((child) => [child, ...commandsOf(child)]);

/** Gives a line to the real parser, with nothing behind the commands. Resolves to whether it held one of pawl's. */
async function parseLine(line) {
  const all = words(line.replace(/^- run: /, ''), (name) => `$${name}`);
  const start = all.findIndex((word) => !/^(\w+=.*|npx|--no)$/.test(word));
  if (all[start] !== 'pawl') return false;
  const end = all.findIndex((word) => typeof word !== 'string');
  const program = createProgram();
  for (const command of [program, ...commandsOf(program)]) command.configureOutput({ writeErr() {}, writeOut() {} });
  for (const command of commandsOf(program).filter(({ commands }) => commands.length === 0)) command.action(() => {});
  await program.parseAsync(all.slice(start + 1, end < 0 ? undefined : end), { from: 'user' }).catch((error) => {
    if (error.exitCode !== 0) throw new Error(`${line}: ${error.message}`);
  });
  return true;
}

test("every command's help has an example, which is one that pawl takes", async () => {
  for (const command of commandsOf(createProgram())) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const example = /^Example:\n +(.*)/m.exec(help)?.[1] ?? '';
    expect(example, command.name()).toContain(` ${command.name()}`);
    expect(await parseLine(example)).toBe(true);
  }
});

test('every pawl command in the docs is one that pawl takes', async () => {
  const lines = [...blocksOf('sh'), ...blocksOf('yaml')].flatMap(({ text }) => text.replaceAll('\\\n', '').split('\n'));
  const found = await Promise.all(lines.filter((line) => /\bpawl /.test(line)).map((line) => parseLine(line.trim())));
  expect(found.filter(Boolean).length).toBeGreaterThan(25);
  await expect(parseLine('pawl try --nonsense')).rejects.toThrow('unknown option');
});

/** An excerpt may name agents that it does not define. */
function completed(config) {
  const { roles = {}, fusion, review } = config;
  const named = [
    Object.values(roles),
    fusion?.rungs?.map(({ panel }) => panel),
    review?.seats?.map(({ agent }) => agent),
  ].flat(3);
  const agents = Object.fromEntries(named.filter(Boolean).map((name) => [name, { kind: 'command', run: name }]));
  return { ...config, agents: { ...agents, ...config.agents } };
}

test('every config in the docs and the examples is valid, for pawl and for an editor', () => {
  const schema = jsonSchema();
  const editor = z.fromJSONSchema(schema);
  const examples = globSync('examples/*/pawl.yaml', { cwd: PACKAGE_ROOT }).map((place) => ({
    place,
    text: read(place),
  }));
  // Other YAML, such as a CI workflow, has none of the config's keys.
  const configs = [...blocksOf('yaml'), ...examples].filter(({ text }) =>
    Object.keys(parse(text)).some((key) => key in schema.properties),
  );
  expect(configs.length).toBeGreaterThan(15);
  for (const { place, text } of configs) {
    parseConfig(stringify(completed(parse(text))), place);
    expect(editor.safeParse(parse(text)).error, place).toBeUndefined();
  }
  for (const bad of [
    { chekcs: [] },
    { checks: 3 },
    { checks: [3] },
    { stepTimeout: '5' },
    { agents: { a: { kind: 'none' } } },
  ])
    expect(editor.safeParse(bad).success, JSON.stringify(bad)).toBe(false);
});

test('the reference explains every key, and is as `npm run docs` writes it', () => {
  expect(keysOf(jsonSchema()).filter(({ meaning }) => !meaning)).toEqual([]);
  const unpadded = (page) => page.replace(/ +|-{3,}/g, '');
  expect(unpadded(read('docs/reference/config.md'))).toBe(unpadded(configReference(read('docs/reference/config.md'))));
  expect(JSON.parse(read('docs/pawl.schema.json'))).toEqual(JSON.parse(JSON.stringify(jsonSchema())));
});

test('every link in the docs leads to a file, and to its heading', () => {
  for (const page of PAGES) {
    const isBroken = (url) => {
      const [path, anchor] = url.split('#');
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(PACKAGE_ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    };
    expect(
      linksOf(page).filter((url) => !/^\w+:/.test(url) && isBroken(url)),
      page,
    ).toEqual([]);
  }
});

test('the index names every guide and every page of the reference', () => {
  const pages = globSync('{guides,reference}/*.md', { cwd: join(PACKAGE_ROOT, 'docs') });
  expect(linksOf('docs/README.md')).toEqual(expect.arrayContaining(pages));
});
