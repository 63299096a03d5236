import { join } from 'node:path';
import { Cache } from '@puppeteer/browsers';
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

/** The path of Chrome or Chromium. */
export function findBrowser(env = process.env): string {
  if (env.CHROME_PATH) {
    const chosen = findTool(env.CHROME_PATH);
    if (chosen) return chosen;
    throw new PawlError('missing-tool', `CHROME_PATH is ${env.CHROME_PATH}, which is no program. Correct or unset it.`);
  }
  const downloads = new Cache(join(PACKAGE_ROOT, '.tools', 'browsers')).getInstalledBrowsers();
  const found = findTool(...USUAL, ...downloads.map((download) => download.executablePath));
  if (found) return found;
  throw new PawlError(
    'missing-tool',
    'No Chrome or Chromium was found. Install one (`apt install chromium`, `brew install --cask google-chrome`), ' +
      'or set CHROME_PATH to it.',
  );
}
