import type { Sharp } from 'sharp';
import { inspectHeavy, reencode } from '../site/images.ts';
import { ORIGIN, resolve } from '../site/urls.ts';
import type { Recipe } from './recipe.ts';

// One fixed quality, so that a second pass finds nothing to save and losses never add up. PNG stays lossless.
const jpeg = (image: Sharp) => image.keepMetadata().jpeg({ quality: 85, mozjpeg: true });
const png = (image: Sharp) => image.keepMetadata().png({ compressionLevel: 9, adaptiveFiltering: true });

/** It needs no page's source, only the addresses that Lighthouse saw, so it also works where pages are generated. */
export const compressImages: Recipe = {
  name: 'compress-images',
  title: 'Compress images in place, without visible loss',
  audits: ['image-delivery-insight'],
  steps: [
    async (site, audits) => {
      const items = audits.filter(({ id }) => compressImages.audits.includes(id)).flatMap((audit) => audit.items);
      for (const address of new Set(items.map(({ url }) => url))) {
        const source = site.find(resolve(address, ORIGIN));
        const facts = source && site.mayEdit(source.path) && (await inspectHeavy(site, source));
        const smaller = facts && (await reencode(site, source, [facts.format === 'jpeg' ? jpeg : png]));
        if (smaller) site.write(source.path, smaller);
      }
    },
  ],
};
