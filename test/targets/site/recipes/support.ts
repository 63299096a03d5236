import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import sharp from 'sharp';
import { expect } from 'vitest';
import { ConfigFile } from '../../../../config/schema.ts';
import { RECIPES } from '../../../../targets/site/recipes/book/index.ts';
import { applyNextRecipe } from '../../../../targets/site/recipes/choose.ts';
import { folder } from '../../../support/files.ts';

export const configOf = (keys = {}) => ({
  ...ConfigFile.parse({ fitness: { lighthouse: { serve: '.' } }, ...keys }),
  judges: { scripts: [] },
});

export const audit = (id, more = {}) => ({
  id,
  page: '/',
  category: 'performance',
  title: id,
  savings: {},
  items: [],
  ...more,
});

export const filesIn = (dir) =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [relative(dir, path), readFileSync(path)]),
  );

/** Applies one recipe to a new site, and checks that applying it again changes nothing. */
export async function apply(name, site, { keys = {}, items = [] } = {}) {
  const dir = typeof site === 'string' ? site : folder(site);
  const before = filesIn(dir);
  const job = {
    config: configOf(keys),
    audits: RECIPES.find((recipe) => recipe.name === name).audits.map((id) => audit(id, { items })),
    tried: RECIPES.filter((recipe) => recipe.name !== name).map((recipe) => `${recipe.name}: tried`),
  };
  const { notes } = await applyNextRecipe(dir, job);
  expect((await applyNextRecipe(dir, job)).summary, 'a second application').toBeNull();
  const files = filesIn(dir);
  const changed = Object.keys(files).filter((path) => !before[path]?.equals(files[path]));
  return { dir, files, changed: changed.sort(), html: String(files['index.html']), notes: notes.join('\n') };
}

export const page = (head, body = '<p>Text</p>') =>
  `<!doctype html>\n<html>\n<head>\n  <meta charset="utf-8">\n  ${head}\n</head>\n<body>\n  ${body}\n</body>\n</html>\n`;

/** Soft waves, which a lossy format stores far better than a lossless one. */
export function photo(width, height) {
  const shade = (_, at) => 128 + 90 * Math.sin(((at / 3) % width) / 37 + (at % 3)) * Math.cos(at / 3 / width / 23);
  return sharp(Uint8Array.from({ length: width * height * 3 }, shade), { raw: { width, height, channels: 3 } });
}
