import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlError } from '../../../domain/reasons.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { servableFile } from './folder.ts';
import type { HostRules } from './rules.ts';

const LARGEST_BYTES = 2e6;

/** The real paths of the files that hold a build's rules for its host, where each host looks for them. */
export async function ruleFilesOf({ root, dir }: Checkout, serve: string | undefined) {
  async function find(name: string, folders: string[]) {
    for (const folder of folders) {
      const file = await servableFile({ dir: folder, root }, name);
      if (file && (await stat(file)).size > LARGEST_BYTES)
        throw new PawlError('unmeasurable', `${name} is larger than ${LARGEST_BYTES / 1e6} MB.`);
      if (file) return file;
    }
    return undefined;
  }
  const published = serve === undefined ? [] : [join(dir, serve)];
  return {
    redirects: await find('_redirects', published),
    headers: await find('_headers', published),
    toml: await find('netlify.toml', [dir, ...published, root]),
    vercel: await find('vercel.json', [dir, ...published, root]),
  };
}

/** Throws `unmeasurable` for a file that the host would refuse. */
export async function readRules(build: Checkout, serve: string | undefined): Promise<HostRules> {
  const { vercel, ...netlify } = await ruleFilesOf(build, serve);
  const found: HostRules[] = [];
  if (Object.values(netlify).some(Boolean)) found.push(await (await import('./netlify.ts')).netlifyRules(netlify));
  if (vercel) found.push(await (await import('./vercel.ts')).vercelRules(vercel));
  return {
    rules: found.flatMap(({ rules }) => rules),
    warnings: found.flatMap(({ warnings }) => warnings),
    leavesSlashAlone: Boolean(vercel),
  };
}
