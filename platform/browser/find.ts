import { globSync } from 'node:fs';
import { join } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { PACKAGE_ROOT } from '../files.ts';
import { findTool } from '../tools.ts';

const USUAL = [
  'chromium',
  'google-chrome-stable',
  'google-chrome',
  'chromium-browser',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
];

/** Where `@puppeteer/browsers` puts Chrome, on Linux and on macOS. */
const DOWNLOADED = ['chrome/*/chrome-*/chrome', 'chrome/*/chrome-*/*.app/Contents/MacOS/*'];

/** The path of Chrome or Chromium. */
export function findBrowser(env = process.env): string {
  if (env.CHROME_PATH) {
    const chosen = findTool(env.CHROME_PATH);
    if (chosen) return chosen;
    throw new PawlError('missing-tool', `CHROME_PATH is ${env.CHROME_PATH}, which is no program. Correct or unset it.`);
  }
  const cwd = join(PACKAGE_ROOT, '.tools', 'browsers');
  const found = findTool(...USUAL, ...globSync(DOWNLOADED, { cwd }).map((path) => join(cwd, path)));
  if (found) return found;
  throw new PawlError(
    'missing-tool',
    'No Chrome or Chromium was found. Install one (`apt install chromium`, `brew install --cask google-chrome`), ' +
      'or set CHROME_PATH to it.',
  );
}
