import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { PawlError } from '../domain/reasons.ts';
import { findTool } from '../platform/tools.ts';
import { download } from './download.ts';

const VERSION = '1.7.0';
const RELEASE = `https://github.com/temporalio/cli/releases/download/v${VERSION}`;
/** Of the release's archives. A new version's are in its `checksums.txt`. */
const SHA256: Record<string, string> = {
  linux_amd64: '8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed',
  linux_arm64: 'f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3',
  darwin_amd64: 'a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c',
  darwin_arm64: '88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda',
};

export const TEMPORAL_REMEDY =
  "Install the Temporal CLI (`brew install temporal`, conda-forge's `temporalio-cli`, or https://temporal.io/setup), or set TEMPORAL_ADDRESS.";

const toolsOf = (home: string) => join(home, 'tools');

export function findTemporalCli(home: string): string | undefined {
  const downloaded = join(toolsOf(home), 'temporal');
  return findTool('temporal') ?? (existsSync(downloaded) ? downloaded : undefined);
}

/** Fetches the Temporal CLI from its makers into a folder. */
export async function downloadTemporalCli(dir: string, release = RELEASE): Promise<string> {
  const platform = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
  await mkdir(dir, { recursive: true });
  const cwd = await mkdtemp(join(dir, 'download-'));
  try {
    if (process.env.PAWL_OFFLINE === '1') throw new Error('PAWL_OFFLINE is set');
    const hex = SHA256[platform];
    if (!hex) throw new Error(`there is none for ${platform}`);
    const input = await download(`${release}/temporal_cli_${VERSION}_${platform}.tar.gz`, { algorithm: 'sha256', hex });
    await execa('tar', ['xzf', '-', 'temporal'], { cwd, input });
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
