import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../../../config/schema.ts';

const BUILD_OUTPUT = /(^|\/)(dist|build|out|docs|_site|\.\w+)(\/|$)/;

function usesVite(dir: string) {
  const manifest = join(dir, 'package.json');
  if (readdirSync(dir).some((name) => name.startsWith('vite.config.'))) return true;
  return existsSync(manifest) && /"vite"\s*:/.test(readFileSync(manifest, 'utf8'));
}

/** The folders in which to look for the source of a served file. What a build generates has none, and is not edited. */
export function sourceFolders(dir: string, { build, fitness }: Config): (path: string) => string[] {
  const serve = fitness.lighthouse?.serve;
  if (serve !== undefined && !build) return () => [serve];

  const served = serve === undefined || BUILD_OUTPUT.test(serve) ? [] : [serve];
  // By wide convention, build tools and servers hand these folders on as they are.
  const verbatim = [...served, 'public', 'static'];
  if (!build) return () => [...verbatim, '.'];
  // Vite reads pages and their images from the project's folder too, but compiles its scripts and styles.
  const forVite = usesVite(dir) ? ['.', ...verbatim] : verbatim;
  return (path) => (/\.(html?|jpe?g|png|webp)$/i.test(path) ? forVite : verbatim);
}
