import { compressImages } from './compress-images.ts';
import { criticalCss } from './critical-css.ts';
import { deferScripts } from './defer-scripts.ts';
import { fontDisplay } from './font-display.ts';
import { largestPaint } from './largest-paint.ts';
import { minify } from './minify.ts';
import type { Recipe } from './recipe.ts';
import { sizeImages } from './size-images.ts';
import { viewport } from './viewport.ts';
import { webpImages } from './webp-images.ts';

/** The first paint waits for the slowest thing that blocks it, so either half alone may gain too little to be kept. */
const unblockRendering: Recipe = {
  name: 'unblock-rendering',
  title: 'Paint before the stylesheets and scripts have loaded',
  upkeep: criticalCss.upkeep,
  audits: ['render-blocking-insight'],
  steps: [...criticalCss.steps, ...deferScripts.steps],
};

/** Among recipes that promise the same gain, the earlier one goes first. */
export const RECIPES = [
  unblockRendering,
  criticalCss,
  deferScripts,
  webpImages,
  compressImages,
  minify,
  largestPaint,
  sizeImages,
  fontDisplay,
  viewport,
];
