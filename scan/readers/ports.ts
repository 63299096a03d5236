type Range = [from: number, to: number];

export interface Port {
  /** Undefined where Docker picks the host's port. */
  published?: Range;
  target: Range;
  protocol: string;
}

const MAPPING = /^(?:(?:.*:)?(\d+)?(?:-(\d+))?(?::|->))?(\d+)(?:-(\d+))?(?:\/(\w+))?$/;

/** Compose's `[[IP:]HOST:]CONTAINER[/PROTOCOL]`, or the same with `->`, as `docker ps` prints it. */
export function parsePort(text: string): Port | undefined {
  const [, from, to = from, target, last = target, protocol = 'tcp'] = MAPPING.exec(text.trim()) ?? [];
  if (!target) return undefined;
  const published: Range | undefined = Number(from) ? [Number(from), Number(to)] : undefined;
  return { published, target: [Number(target), Number(last)], protocol: protocol.toLowerCase() };
}

const showRange = ([from, to]: Range) => (from === to ? `${from}` : `${from}-${to}`);

export const showPort = ({ published, target, protocol }: Port) =>
  `${published ? `${showRange(published)}:` : ''}${showRange(target)}${protocol === 'tcp' ? '' : `/${protocol}`}`;

export const overlap = (a: Range, b: Range) => a[0] <= b[1] && b[0] <= a[1];

/** Docker shows a range whole, port by port, or as the one port that it picked from it. */
export const samePort = (a: Port, b: Port) =>
  a.protocol === b.protocol &&
  overlap(a.target, b.target) &&
  (!a.published || !b.published || overlap(a.published, b.published));
