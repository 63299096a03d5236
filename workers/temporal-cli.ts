import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { findTool } from '../activities/tools.ts';
import { PawlError } from '../domain/reasons.ts';

const VERSION = '1.7.0';

export const TEMPORAL_REMEDY =
  "Install the Temporal CLI (`brew install temporal`, conda-forge's `temporalio-cli`, or https://temporal.io/setup), or set TEMPORAL_ADDRESS.";

const toolsOf = (home: string) => join(home, 'tools');

export function findTemporalCli(home: string): string | undefined {
  const downloaded = join(toolsOf(home), 'temporal');
  return findTool('temporal') ?? (existsSync(downloaded) ? downloaded : undefined);
}

/** Fetches the Temporal CLI from its makers into a folder. */
export async function downloadTemporalCli(dir: string): Promise<string> {
  const platform = `platform=${process.platform}&arch=${process.arch === 'x64' ? 'amd64' : process.arch}`;
  await mkdir(dir, { recursive: true });
  const cwd = await mkdtemp(join(dir, 'download-'));
  try {
    if (process.env.PAWL_OFFLINE === '1') throw new Error('PAWL_OFFLINE is set');
    const url = `https://temporal.download/cli/archive/v${VERSION}?${platform}`;
    const response = await fetch(url, { signal: AbortSignal.timeout(600_000) });
    if (!response.ok) throw new Error(`status ${response.status}`);
    await execa('tar', ['xzf', '-', 'temporal'], { cwd, input: await response.bytes() });
    await rename(join(cwd, 'temporal'), join(dir, 'temporal'));
    return join(dir, 'temporal');
  } catch (error) {
    const why = (error as Error).message;
    throw new PawlError(
      'missing-tool',
      `Temporal is not installed, and its download failed (${why}). ${TEMPORAL_REMEDY}`,
    );
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

export const ensureTemporalCli = async (home: string) => findTemporalCli(home) ?? downloadTemporalCli(toolsOf(home));
