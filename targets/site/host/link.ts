import { setTimeout as sleep } from 'node:timers/promises';

const LATENCY_MS = 40;
/** 10 Mbit/s. */
const FIRST_BYTES_PER_MS = 1250;
/** As in TCP's slow start, the rate doubles with each round trip for which the link is in use. */
const DOUBLES_EVERY_MS = LATENCY_MS;
const SLICE_BYTES = 16_384;
/** A picture that never ends, such as a camera's, holds the others up no longer than this. */
const LONGEST_HOLD_MS = 1000;

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export type Link = ReturnType<typeof createLink>;

/**
 * The line between a browser and all its hosts. Lighthouse's simulation counts the requests that ended before the paint
 * that it saw, and on loopback that is a race. A paced line delivers in the same order every time.
 */
export function createLink() {
  let paced = false;
  let sent = 0;
  let freeAt = 0;
  let pictures = { underWay: 0, ...Promise.withResolvers<void>() };

  /** Passes bytes on when their turn has come. Answers under way take turns, a slice each. */
  async function* inTurn(chunks: Chunks) {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
        const slice = chunk.subarray(at, at + SLICE_BYTES);
        const rate = FIRST_BYTES_PER_MS + (sent * Math.LN2) / DOUBLES_EVERY_MS;
        sent += slice.length;
        freeAt = Math.max(freeAt, performance.now()) + slice.length / rate;
        await sleep(Math.max(1, freeAt - performance.now()));
        yield slice;
      }
    }
  }

  /** Pictures that load side by side end together. Otherwise each would race the paint of the largest. */
  async function* endingTogether(chunks: Chunks) {
    const group = pictures;
    let last: Buffer | undefined;
    group.underWay++;
    try {
      for await (const chunk of chunks) {
        if (last) yield last;
        last = chunk;
      }
    } finally {
      if (--group.underWay === 0) {
        pictures = { underWay: 0, ...Promise.withResolvers<void>() };
        group.resolve();
      }
    }
    await Promise.race([group.promise, sleep(LONGEST_HOLD_MS, undefined, { ref: false })]);
    if (last) yield last;
  }

  return {
    /** Call it before each load. */
    restart(options: { paced: boolean }) {
      ({ paced } = options);
      sent = 0;
    },

    /** Resolves when an answer to a request that came just now may begin. */
    latency: () => (paced ? sleep(LATENCY_MS) : undefined),

    carry(chunks: Chunks, { isPicture }: { isPicture: boolean }): Chunks {
      if (!paced) return chunks;
      return isPicture ? endingTogether(inTurn(chunks)) : inTurn(chunks);
    },
  };
}
