import type { ScanConfig } from '../config/scan.ts';
import type { Finding } from '../domain/proposals/proposal.ts';
import type { Service } from './readers/compose/service.ts';
import type { DecisionRecord } from './decisions/record.ts';
import type { Snapshot } from './drift/snapshot.ts';
import type { Files } from './read/files.ts';
import type { Doc } from './read/markdown.ts';

/** Everything that was read, parsed once for all detectors. */
export interface Knowledge {
  config: ScanConfig;
  now: number;
  files: Files;
  /** Every Markdown file, the records too. */
  docs: Doc[];
  records: DecisionRecord[];
  services: Service[];
  snapshots: Snapshot[];
  history: History;
  /** Tells the user of something that could not be judged. */
  notice(message: string): void;
  /** Says that a source narrower than the detector was asked, and answered. */
  answered(source: string): void;
}

export interface History {
  lastChanged(path: string): Promise<number | undefined>;
  /** The compose files that some commit deleted. */
  deletedComposeFiles(): Promise<string[]>;
}

/** A finding's `source` is the detector's name, unless it names a narrower one. */
export type Detected = Finding & { source?: string };

export interface Detector {
  name: string;
  detect(knowledge: Knowledge): Detected[] | Promise<Detected[]>;
}
