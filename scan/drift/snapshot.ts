import type { Citation } from '../../domain/proposals/proposal.ts';
import { printable } from '../../domain/text.ts';
import { type Port, showPort } from '../readers/ports.ts';

/** All that is kept of a container. Commands and other labels may hold secrets. */
export interface Container {
  name: string;
  state: 'running' | 'finished' | 'stopped';
  project?: string;
  service?: string;
  image?: string;
  /** The published ones; undefined if the listing does not say. */
  ports?: Port[];
  /** The systemd unit that started it. */
  unit?: string;
  /** In a Swarm: its `STACK_SERVICE`, and whether the listing is of one node or of all. */
  swarm?: { service: string; listing: 'node' | 'swarm' };
  /** In Kubernetes: what holds it, the Helm releases that it may be of, and the kind of object that was listed. */
  workload?: {
    kind: string;
    name: string;
    namespace?: string;
    container?: string;
    releases: string[];
    listedAs: string;
  };
}

export interface Listing {
  containers: Container[];
  /** `compose ps` and `stack ps` see a single project. */
  byCompose: boolean;
  isCluster?: boolean;
}

/** What one host or cluster was seen to run. */
export interface Observation extends Listing {
  host: string;
  /** False if `host` is only a file's name, which may be anything. */
  named: boolean;
  takenAt: number;
  /** Why the host gave no list. */
  failure?: string;
}

export interface Snapshot extends Observation {
  text: string;
  heading: Citation;
  date: Citation;
  containers: (Container & { citation: Citation })[];
}

/** A line holds no id or uptime, so the same state is the same evidence tomorrow. */
const describe = ({ name, state, project, service, image, ports }: Container) =>
  [
    `${name} ${state}`,
    service && `service=${project ? `${project}/` : ''}${service}`,
    image && `image=${image}`,
    ports?.length && `ports=${ports.map(showPort).sort().join(',')}`,
  ]
    .filter(Boolean)
    .join(' ');

/** An observation as the text that is stored at `path`, and that citations point to. */
export function snapshotOf(observation: Observation, path: string): Snapshot {
  const { host, failure, takenAt, containers } = observation;
  const lines: string[] = [];
  const write = (text: string): Citation => {
    const quote = printable(text).replace(/\s+/g, ' ');
    return { path, line: lines.push(quote), quote, snapshot: host };
  };
  const found = containers.length > 0 ? 'containers on' : 'no containers on';
  const cited = {
    heading: write(`${failure ? 'no answer from' : found} ${host}`),
    date: write(`taken ${new Date(takenAt).toISOString()}`),
    containers: containers.map((container) => ({ ...container, citation: write(describe(container)) })),
  };
  return { ...observation, ...cited, text: `${lines.join('\n')}\n` };
}
