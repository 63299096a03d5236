import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import type { Project } from './project.ts';

const quoted = JSON.stringify;

const setting = (key: string, value: unknown, example: string) =>
  value === undefined ? `# ${key}: ${example}` : `${key}: ${quoted(value)}`;

function lighthouse({ site, pages, otherPages }: Project): string {
  if (!site) return '  # lighthouse: { serve: dist, pages: ["/"] }';
  const others = otherPages.slice(0, 5).map((page) => quoted(page));
  return [
    '  lighthouse:',
    'serve' in site ? `    serve: ${quoted(site.serve)}` : `    start: ${quoted(site.start)}`,
    ...(others.length > 0
      ? [`    # Each page adds to the time that a verdict takes. Also here: ${others.join(', ')}`]
      : []),
    `    pages: ${quoted(pages)}`,
    '    device: mobile # or desktop',
  ].join('\n');
}

export const configFor = (
  project: Project,
) => `# yaml-language-server: $schema=${pathToFileURL(join(PACKAGE_ROOT, 'docs', 'pawl.schema.json'))}
# pawl's config. Paths are relative to this file's folder.

# A candidate that changes any other file is discarded unmeasured. This file, tests, benchmarks,
# CI files and lockfiles are protected, whatever these globs match.
scope:
  allow: ["**"]
  deny: ["package.json"]

# These run confined, in a throwaway checkout. Only setup has a network, and it runs once for each lockfile.
${setting('setup', project.setup, 'npm ci')}
${setting('build', project.build, 'npm run build')}
${setting('checks', project.checks.length > 0 ? project.checks : undefined, '[npm test]')}
# Files that the build needs and git does not hold:
# copy: [.env]

# What judges a candidate: Lighthouse, a command that prints numbers, or both.
fitness:
${lighthouse(project)}
  # command: { run: node bench.js, metrics: { ms: { goal: min } } }

# recipes needs no model or key. For a coding agent, uncomment one and name it as the builder.
agents:
  recipes: { kind: recipes }
  # codex: { kind: codex }   # uses OPENAI_API_KEY, or \`codex login\`
  # claude: { kind: claude }
roles:
  builder: [recipes]

# The loop stops at the first of these.
budget:
  iterations: 20
  time: 8h
  costUsd: 20
  plateau: 8
  # target: { performance: 95 }
`;
