// The functions in this folder run in the page. Each is sent as source, so it may use nothing from outside itself.

export type Clock = ReturnType<typeof installClock>;

/**
 * Takes over time and chance. Timers fire only in `advance`, so a visit goes the same way on a machine of any speed,
 * and a minute passes in a moment. Variation 1 draws numbers half the range away from those of variation 0.
 */
export function installClock(epoch: number, variation: number) {
  const FRAME_MS = 50;
  /** Each reading takes a moment, or a loop that waits on the clock would never end. */
  const READING_MS = 0.01;
  const realFrame = requestAnimationFrame.bind(window);
  const realTimeout = setTimeout.bind(window);
  const timers = new Map<number, { at: number; run: () => void; every?: number }>();
  let [now, readings, lastId, shortest] = [0, 0, 0, 0];

  const read = () => {
    readings++;
    now += READING_MS;
    return now;
  };
  const schedule = (run: () => void, delay: number, every?: number) => {
    timers.set(++lastId, { at: now + Math.max(delay, shortest), run, every });
    return lastId;
  };
  const timer =
    (repeats: boolean) =>
    (handler: TimerHandler, delay?: number, ...args: unknown[]) => {
      const run = typeof handler === 'function' ? () => handler.apply(window, args) : () => new Function(handler)();
      const ms = Math.max(Number(delay) || 0, repeats ? 4 : 1);
      return schedule(run, ms, repeats ? ms : undefined);
    };
  const cancel = (id: number) => void timers.delete(Number(id));
  const date = () => Math.floor(epoch - variation * 3_661_000 + read());
  Date.now = date;
  performance.now = read;
  Object.assign(window, {
    setTimeout: timer(false),
    setInterval: timer(true),
    requestAnimationFrame: (run: FrameRequestCallback) =>
      schedule(() => run(now), FRAME_MS - (now % FRAME_MS) + READING_MS),
    requestIdleCallback: (run: IdleRequestCallback) =>
      schedule(() => {
        const end = now + FRAME_MS;
        run({ didTimeout: false, timeRemaining: () => Math.max(0, end - read()) });
      }, 4),
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelAnimationFrame: cancel,
    cancelIdleCallback: cancel,
    Date: new Proxy(Date, {
      construct: (real, args, target) => Reflect.construct(real, args.length > 0 ? args : [date()], target),
      apply: (real) => new real(date()).toString(),
    }),
  });

  const { postTask } = Scheduler.prototype;
  Scheduler.prototype.postTask = (task, { delay = 0, ...options } = {}) =>
    new Promise<void>((resolve) => (delay > 0 ? schedule(resolve, delay) : resolve())).then(() =>
      postTask.call(scheduler, task, options),
    );

  // Mulberry32.
  let seed = 0x9e3779b9;
  Math.random = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return (((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32 + variation / 2) % 1;
  };

  const settledScripts = new WeakSet<EventTarget>();
  for (const type of ['load', 'error'])
    document.addEventListener(type, ({ target }) => target && settledScripts.add(target), true);
  const pendingScripts = () =>
    [...document.scripts].filter(
      (script) =>
        script.src && /^(module|.*javascript)?$/.test(script.type) && !script.noModule && !settledScripts.has(script),
    );

  const channel = new MessageChannel();
  const nextTask = () =>
    new Promise((resolve) => {
      channel.port1.onmessage = resolve;
      channel.port2.postMessage(0);
    });

  /** Ends each animation that has begun within `ms`, and holds the endless ones at their start. */
  function endAnimations(ms: number) {
    for (const animation of document.getAnimations()) {
      if (animation.timeline !== document.timeline || animation.playbackRate === 0) continue;
      const { endTime, delay = 0 } = animation.effect?.getComputedTiming() ?? {};
      if (Number.isFinite(endTime) && delay <= ms) animation.finish();
      else {
        animation.pause();
        animation.currentTime = 0;
      }
    }
  }

  return {
    /** How many timers are due more than `ms` from now. */
    dueAfter: (ms: number) => [...timers.values()].filter(({ at }) => at > now + ms).length,

    takeReadings() {
      const taken = readings;
      readings = 0;
      return taken;
    },

    /** Lets the browser run the scripts that have arrived, paint, and call its observers. */
    async frame() {
      for (let waited = 0; waited < 100 && pendingScripts().length > 0; waited++)
        await new Promise((resolve) => realTimeout(resolve, 20));
      for (const script of pendingScripts()) settledScripts.add(script);
      await new Promise(realFrame);
      await nextTask();
    },

    /** Fires the timers of the next `ms`. The further it goes, the less often a repeating one comes round. */
    async advance(ms: number) {
      const [start, end] = [now, now + ms];
      for (let fired = 0; fired < 5000; fired++) {
        let due: number | undefined;
        let soonest = end;
        for (const [id, { at }] of timers) if (at < soonest) [due, soonest] = [id, at];
        const next = timers.get(due ?? 0);
        if (!next) break;
        now = Math.max(now, next.at);
        shortest = (now - start) / 30;
        if (next.every) next.at = now + Math.max(next.every, shortest);
        else timers.delete(due ?? 0);
        try {
          next.run();
        } catch (error) {
          reportError(error);
        }
        await nextTask();
      }
      [now, shortest] = [Math.max(now, end), 0];
      endAnimations(Math.max(ms, 1000));
    },
  };
}
