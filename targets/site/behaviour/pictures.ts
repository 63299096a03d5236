import sharp from 'sharp';
import type { Box } from './rules/observation.ts';
import type { Bitmap } from './rules/pixels.ts';

const WINDOW = 900;
const GAP = 16;
const MOST_MARKS = 500;

export async function decode(png: Buffer): Promise<Bitmap> {
  const { data, info } = await sharp(png).removeAlpha().greyscale().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

/** The original on the left and the candidate on the right, around the first of the boxes, which are outlined. */
export async function sideBySide(pngs: [Buffer, Buffer], boxes: Box[] = []): Promise<Buffer> {
  const top = Math.max(0, (boxes[0]?.y ?? 0) - WINDOW / 3);
  const marks = boxes
    .slice(0, MOST_MARKS)
    .map(({ x, y, width, height }) => `<rect x="${x}" y="${y - top}" width="${width}" height="${height}"/>`);
  const layers = [];
  let left = 0;
  for (const png of pngs) {
    const { width, height } = await sharp(png).metadata();
    if (top < height) {
      const input = await sharp(png)
        .extract({ left: 0, top, width, height: Math.min(WINDOW, height - top) })
        .toBuffer();
      layers.push({ input, left, top: 0 });
    }
    const svg = `<svg width="${width}" height="${WINDOW}" fill="none" stroke="#e11" stroke-width="2">${marks.join('')}</svg>`;
    layers.push({ input: Buffer.from(svg), left, top: 0 });
    left += width + GAP;
  }
  return sharp({ create: { width: left - GAP, height: WINDOW, channels: 3, background: '#888' } })
    .composite(layers)
    .png()
    .toBuffer();
}
