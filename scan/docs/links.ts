import { posix } from 'node:path';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { MARKDOWN } from '../read/docs.ts';
import { cite, foldersAbove, linkTarget } from '../read/files.ts';
import type { Doc } from '../read/markdown.ts';
import { isArchived, isMaintained } from '../read/places.ts';

const { basename, dirname, extname } = posix;

/** Another site, a place on the same page, a variable, or a blank to fill in. */
const NOT_A_FILE = /^([a-z][\w+.-]*:|\/\/|[#?@~]|$)|[{}<>$*]|%(7B|3C)|^(url|link|todo|tbd|\.\.\.)$|path\/to|xxx|nnnn/i;
const GENERATOR =
  /(^|\/)(mkdocs\.ya?ml|zensical\.toml|book\.toml|hugo\.\w+|_config\.ya?ml|(docusaurus|astro)\.config\.\w+|\.vitepress|\.vuepress|conf\.py|_sidebar\.md|\.obsidian|archetypes)$/;

/** Where a site whose config is at the top has its pages. */
const PAGES = /^(docs?|documentation|content|src|site|wiki|pages|_\w+)\//i;

const pageName = (path: string) =>
  basename(path)
    .replace(/\.(md|mdx|markdown|html)$/i, '')
    .toLowerCase();

function deadLink({ file }: Doc, line: number, target: string, namesakes: string[] = []): Detected {
  const { path } = file;
  const moved = namesakes.length === 1 ? ` There is a ${namesakes[0]}.` : '';
  return {
    type: 'documentation',
    subject: `link to ${target} in ${path}`,
    // The front page has the most readers.
    importance: path.includes('/') ? 33 : 42,
    citations: [cite(file, line, basename(target))],
    title: `${path} links to ${target}, which does not exist`,
    task: `Mend or remove the link to ${target} in ${path}.${moved}`,
    cause: {
      subject: `links in ${path}`,
      title: `${path} has dead links`,
      task: `Mend or remove the cited links in ${path}.`,
    },
    batch: { subject: 'dead links', title: 'Several docs have dead links', task: 'Mend or remove the cited links.' },
  };
}

async function detect({ docs, records, files, opaque, history }: Knowledge): Promise<Detected[]> {
  const paths = [...files.paths];
  const byName = Map.groupBy(paths, (path) => basename(path).toLowerCase());
  const pages = new Set(paths.map(pageName));
  const sites = new Set(paths.filter((path) => GENERATOR.test(path)).map(dirname));
  const statuses = new Map(records.map(({ doc, status }) => [doc, status?.is]));
  const isKept = (doc: Doc) =>
    statuses.has(doc) ? statuses.get(doc) !== 'retired' && !isArchived(doc.file.path) : isMaintained(doc.file.path);

  function exists(from: string, url: string, target: string): boolean {
    const forms = [target, target.replace(/:\d+(-\d+)?$/, ''), `${target}.md`, target.replace(/\.html$/, '.md')];
    if (target === '' || forms.some((path) => files.paths.has(path))) return true;
    if (foldersAbove(target).some((folder) => opaque.has(folder))) return true;
    // A site has addresses of its own, and pages that its build makes.
    const inSite = foldersAbove(from).some((folder) => sites.has(folder) && (folder !== '.' || PAGES.test(from)));
    if (url.startsWith('/')) return inSite || !MARKDOWN.test(target) || pages.has(pageName(target));
    if (!inSite || MARKDOWN.test(target)) return false;
    return extname(target) === '' || extname(target) === '.html' || byName.has(basename(target).toLowerCase());
  }

  const dead = docs.filter(isKept).flatMap((doc) =>
    doc.targets.flatMap(({ url, line }) => {
      const target = NOT_A_FILE.test(url) ? undefined : linkTarget(doc.file.path, url);
      return target === undefined || exists(doc.file.path, url, target) ? [] : [{ doc, line, target }];
    }),
  );
  // What git ignores is on the owner's disk, and kept out on purpose.
  const ignored = await history.ignored(dead.flatMap(({ target }) => [target, `${target}/`]));
  return dead
    .filter(({ target }) => !ignored.has(target) && !ignored.has(`${target}/`))
    .map(({ doc, line, target }) => deadLink(doc, line, target, byName.get(basename(target).toLowerCase())));
}

/** Links and images that lead to no file of the repository. */
export const links: Detector = { name: 'links', detect };
