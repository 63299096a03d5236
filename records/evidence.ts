import type { Sample } from '../domain/measurement/samples.ts';
import type { RunRecord } from '../domain/record.ts';
import { readAll, readSound } from '../platform/runs/records.ts';
import { once, type Store } from '../platform/store/store.ts';
import { type Evidence, type Picture, picturesOf } from '../report/html/evidence.ts';

/** In pixels. A picture is cut off below a phone's or a desktop's first screen, and is never made larger. */
const PREVIEW = { width: 900, phoneWidth: 800, tall: 1.9, wide: 0.73, quality: 70 };

async function previewOf(store: Store, key: string): Promise<Picture | undefined> {
  const [png, { default: sharp }] = await Promise.all([store.get(key), import('sharp')]);
  if (!png) return undefined;
  const { width, height } = await sharp(png).metadata();
  const shown = Math.min(height, Math.round(width * (width <= PREVIEW.phoneWidth ? PREVIEW.tall : PREVIEW.wide)));
  const { data, info } = await sharp(png)
    .extract({ left: 0, top: 0, width, height: shown })
    .resize({ width: PREVIEW.width, height: PREVIEW.width, fit: 'inside', withoutEnlargement: true })
    .webp({ quality: PREVIEW.quality })
    .toBuffer({ resolveWithObject: true });
  return { src: `data:image/webp;base64,${data.toString('base64')}`, width: info.width, height: info.height };
}

async function readEach<Value>(keys: (string | undefined)[], read: (key: string) => Promise<Value | undefined>) {
  const entries = await readAll([...new Set(keys)], async (key) => {
    const value = key && (await read(key));
    return key && value ? ([key, value] as const) : undefined;
  });
  return new Map(entries);
}

/** What a record's pages show from the store. */
export async function readEvidence(store: Store, record: RunRecord): Promise<Evidence> {
  const { baseline, total, candidates } = record;
  const [patches, samples, pictures] = await Promise.all([
    readEach([record.reviewedPatch, ...candidates.map(({ change }) => change?.patch)], async (key) =>
      (await store.get(`${key}.excerpt`))?.toString(),
    ),
    readEach(
      [baseline, total, ...candidates.map(({ comparison }) => comparison)].map((measured) => measured?.samplesKey),
      async (key) => (await readSound<{ samples: Sample[] }>(store, key, 'samples'))?.samples,
    ),
    // A report is written at each decision, and a preview only once. One that cannot be made stays a link.
    readEach(picturesOf(record), (key) =>
      once(store, `${key}.preview.json`, () => previewOf(store, key)).catch(() => undefined),
    ),
  ]);
  return { patches, samples, pictures };
}
