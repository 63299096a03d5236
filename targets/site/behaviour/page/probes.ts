export type Probes = ReturnType<typeof installProbes>;

/** Notes what the page does that leaves no mark in the DOM. With `measured`, it finds what Lighthouse would leave. */
export function installProbes(measured: boolean) {
  const tells = new Set<string>();
  const listens = new Set<string>();
  const listening = new WeakSet<EventTarget>();
  const deeds: string[] = [];
  const state = {
    tells,
    listens,
    listening,
    deeds,
    opening: '',
    paint: undefined as { element: Element | null; url: string; text: string; area: number } | undefined,
    /** From now on the page stays where it is, and where it wanted to go is noted. */
    stay() {
      navigation.addEventListener('navigate', (event) => {
        const url = event.destination.url.replace(location.origin, '').replace(/#$/, '');
        if (url !== location.pathname + location.search) deeds.push(`goes to ${url.replace(/\?.*/, '')}`);
        else if (!event.destination.sameDocument) deeds.push('reloads the page');
        if (!event.destination.sameDocument) event.preventDefault();
      });
      addEventListener('click', (event) => {
        const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
        if (event.defaultPrevented || !link?.href.startsWith('http') || /^(_self|_top|_parent)?$/.test(link.target))
          return;
        deeds.push(`goes to ${link.href.replace(location.origin, '').replace(/\?.*/, '')}`);
        event.preventDefault();
      });
    },
  };

  const watch = (owner: object, name: string, value: () => unknown, tell = name) =>
    Object.defineProperty(owner, name, {
      configurable: true,
      enumerable: true,
      get() {
        tells.add(tell);
        return value();
      },
      set: () => {},
    });
  watch(Navigator.prototype, 'webdriver', () => measured, 'navigator.webdriver');
  for (const name of ['userAgent', 'appVersion', 'userAgentData', 'platform']) {
    const value = Reflect.get(navigator, name);
    watch(Navigator.prototype, name, () => value, 'the user agent');
  }
  if (measured) {
    const globals = {
      __nativePromise: Promise,
      __nativeURL: URL,
      __nativePerformance: performance,
      __nativeFetch: fetch,
      __nativeMap: Map,
      __ElementMatches: Element.prototype.matches,
      __HTMLElementBoundingClientRect: HTMLElement.prototype.getBoundingClientRect,
    };
    for (const [name, value] of Object.entries(globals)) watch(window, name, () => value);
  }

  document.addEventListener('DOMContentLoaded', () => {
    state.opening = (document.body?.textContent ?? '').replace(/\s+/g, ' ').slice(0, 20_000);
  });
  new PerformanceObserver((list) => {
    for (const { element, url, size } of list.getEntries() as LargestContentfulPaint[]) {
      const text = (element?.textContent ?? '').replace(/\s+/g, ' ').trim();
      state.paint = { element, url, text, area: size };
    }
  }).observe({ type: 'largest-contentful-paint', buffered: true });

  const { addEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (this: EventTarget | undefined, ...args) {
    const [type] = args;
    if (this && /^(click|mousedown|pointerdown|touchstart)$/.test(type)) listening.add(this);
    if (/^(submit|change|input|key.*|dblclick|contextmenu|drop|paste|hashchange|popstate|beforeunload)$/.test(type))
      listens.add(type);
    addEventListener.apply(this ?? window, args);
  };
  const { setItem } = Storage.prototype;
  Storage.prototype.setItem = function (key, value) {
    deeds.push(`stores ${JSON.stringify(String(key).replace(/\d+/g, '0'))}`);
    setItem.call(this, key, value);
  };
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    if (new URL(this.url).host === location.host) send.call(this, data);
  };
  const note = (verb: string, answer: unknown) => (subject?: unknown) => {
    deeds.push(`${verb} ${JSON.stringify(String(subject ?? '').replace(location.origin, ''))}`);
    return answer;
  };
  Object.assign(window, {
    alert: note('says', undefined),
    confirm: note('asks', true),
    prompt: note('asks', 'pawl'),
    open: note('opens', null),
    print: note('prints', undefined),
  });
  return state;
}
