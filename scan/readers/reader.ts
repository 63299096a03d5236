import type { Citation } from '../../domain/proposals/proposal.ts';
import type { File, Files } from '../read/files.ts';
import type { Port } from './ports.ts';

/** One way of declaring services. */
export interface Reader {
  /** Whether it may need this file. */
  wants(path: string): boolean;
  /** `rootName` is the name of the project's own folder. A file that it cannot parse goes into `files.unreadable`. */
  read(files: Files, rootName: string): Service[];
}

export interface Cited<Value> {
  value: Value;
  citations: Citation[];
}

/** What is deployed as a whole: a compose project, a unit, a workload, a release. */
export interface Project {
  name: string;
  /** Its first file. */
  path: string;
  /** Some of it could not be read, so it may have more services. */
  partial: boolean;
}

/** One declared container. A value that cannot be known from the repository is undefined. */
export interface Service {
  name: string;
  /** Its name, with its project's or folder's where other services share it. */
  label: string;
  format: 'Compose' | 'Swarm' | 'templated Compose' | 'Quadlet' | 'Kubernetes' | 'Helm';
  project: Project;
  /** The folder of its stack. */
  folder: string;
  /** The line that declares it. */
  citation: Citation;
  files: File[];
  image?: Cited<string>;
  containerName?: string;
  /** Its chart's or its pod's name. */
  aliases?: string[];
  /** Undefined if one of them is unknown, or if it uses the host's own network. */
  ports?: Cited<Port>[];
  host?: Cited<string>;
  dependsOn: string[];
  /** `always`: it should be running. `job`: it ends by itself. `optional`: it is switched off, or nothing says that it is on. */
  runs: 'always' | 'job' | 'optional';
  /** It publishes a port, or is restarted even after a clean exit. */
  staysUp: boolean;
  /** It is declared as a helper of another service. */
  isPart?: boolean;
  /** Something in use deploys it, although its folder may be called an archive. */
  isDeployed?: boolean;
  /** The systemd unit that starts it. */
  unit?: string;
  /** In Kubernetes: what holds it. The kind of any Helm release is `HelmRelease`. */
  workload?: { kind: string; name: string; namespace?: string; container?: string; cluster?: string };
}
