import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import type { Detected } from '../../platform/plugins/target.ts';
import { findTool } from '../../platform/tools.ts';

const quoted = JSON.stringify;

const setting = (key: string, value: unknown, example: string) =>
  value === undefined ? `# ${key}: ${example}` : `${key}: ${quoted(value)}`;

const RECIPES = `# recipes needs no model or key. For a coding agent, uncomment one and name it as the builder.
agents:
  recipes: { kind: recipes }
  # codex: { kind: codex }   # uses OPENAI_API_KEY, or \`codex login\`
  # claude: { kind: claude }
roles:
  builder: [recipes]`;

function codingAgent() {
  const [kind, other] = findTool('claude') && !findTool('codex') ? ['claude', 'codex'] : ['codex', 'claude'];
  return `# The builder drafts the candidates of \`pawl evolve\`. \`pawl try --patch\` and \`--ref\` need none.
agents:
  ${kind}: { kind: ${kind} }
  # ${other}: { kind: ${other} }
roles:
  builder: [${kind}]`;
}

export const configFor = (
  project: Detected,
) => `# yaml-language-server: $schema=${pathToFileURL(join(PACKAGE_ROOT, 'docs', 'pawl.schema.json'))}
# pawl's config. Paths are relative to this file's folder.

# A candidate that changes any other file is discarded unmeasured. This file, tests, benchmarks,
# CI files and lockfiles are protected, whatever these globs match.
scope:
  allow: ["**"]
  deny: ${quoted(project.manifests)}

# These run confined, in a throwaway checkout. Only setup has a network, and it runs once for each lockfile.
${setting('setup', project.setup, 'npm ci')}
${setting('build', project.build, 'npm run build')}
${setting('checks', project.checks.length > 0 ? project.checks : undefined, '[npm test]')}
# Files that the build needs and git does not hold:
# copy: [.env]

# What judges a candidate: Lighthouse, a benchmark, or both.
fitness:
${project.fitness}

${project.builder === 'recipes' ? RECIPES : codingAgent()}

# The loop stops at the first of these.
budget:
  iterations: 20
  time: 8h
  costUsd: 20
  plateau: 8
`;
