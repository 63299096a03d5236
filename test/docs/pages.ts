import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { PACKAGE_ROOT } from '../../platform/files.ts';

export const PAGES = globSync(
  ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'docs/**/*.md', 'examples/*/README.md'],
  { cwd: PACKAGE_ROOT },
);

export const read = (path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');

const tokensOf = (page) => new MarkdownIt().parse(read(page), {}).flatMap((token) => token.children ?? token);

export const linksOf = (page) => tokensOf(page).flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []);

/** The anchors that GitHub gives a page's headings. */
export const anchorsOf = (page) =>
  new MarkdownIt()
    .parse(read(page), {})
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

/** The code blocks of a language, each with its place. */
export const blocksOf = (language, pages = PAGES) =>
  pages.flatMap((page) =>
    tokensOf(page)
      .filter(({ type, info }) => type === 'fence' && info === language)
      .map(({ map, content }) => ({ place: `${page}:${map[0] + 1}`, text: content })),
  );
