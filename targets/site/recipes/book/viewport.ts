import { onEachPage, type Page, tokens } from '../site/page.ts';
import type { Recipe } from './recipe.ts';

function addViewport(page: Page) {
  if (page.all('meta').some((meta) => tokens(meta, 'name').includes('viewport'))) return;
  page.addToHead('<meta name="viewport" content="width=device-width, initial-scale=1">');
}

export const viewport: Recipe = {
  name: 'viewport',
  title: "Lay the page out at the phone's own width",
  audits: ['viewport-insight'],
  steps: [onEachPage(addViewport)],
};
