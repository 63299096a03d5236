import { editPages, tokens } from '../site/page.ts';
import type { Recipe } from './recipe.ts';

export const viewport: Recipe = {
  name: 'viewport',
  title: "Lay the page out at the phone's own width",
  audits: ['viewport-insight'],
  steps: [
    (site) =>
      editPages(site, (page) => {
        if (page.all('meta').some((meta) => tokens(meta, 'name').includes('viewport'))) return;
        page.addToHead('<meta name="viewport" content="width=device-width, initial-scale=1">');
      }),
  ],
};
