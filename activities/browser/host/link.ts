import { setTimeout as sleep } from 'node:timers/promises';

const LATENCY_MS = 40;
/** 10 Mbit/s. */
const FIRST_BYTES_PER_MS = 1250;
/** As in TCP's slow start, the rate grows while the link is in use. */
const DOUBLES_EVERY_MS = 100;
const SLICE_BYTES = 16_384;

export type Link = ReturnType<typeof createLink>;

/**
 * The line between a browser and all its hosts. Lighthouse's simulation counts the requests that ended before the paint
 * that it saw, and on loopback that is a race. A paced line delivers in the same order every time.
 */
export function createLink() {
  let paced = false;
  let sent = 0;
  let freeAt = 0;

  return {
    /** Call it before each load. */
    restart(options: { paced: boolean }) {
      ({ paced } = options);
      sent = 0;
    },

    /** Resolves when an answer to a request that came just now may begin. */
    latency: () => (paced ? sleep(LATENCY_MS) : undefined),

    /** Passes bytes on when their turn has come. Answers under way take turns, a slice each. */
    async *carry(chunks: AsyncIterable<Buffer> | Iterable<Buffer>) {
      for await (const chunk of chunks) {
        if (!paced) {
          yield chunk;
          continue;
        }
        for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
          const slice = chunk.subarray(at, at + SLICE_BYTES);
          const rate = FIRST_BYTES_PER_MS + (sent * Math.LN2) / DOUBLES_EVERY_MS;
          sent += slice.length;
          freeAt = Math.max(freeAt, performance.now()) + slice.length / rate;
          await sleep(Math.max(1, freeAt - performance.now()));
          yield slice;
        }
      }
    },
  };
}
