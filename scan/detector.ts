import type { ScanConfig } from '../config/scan.ts';
import type { Citation, Finding } from '../domain/proposals/proposal.ts';
import type { DecisionRecord } from './decisions/record.ts';
import type { Snapshot } from './drift/snapshot.ts';
import type { Presence } from './presence.ts';
import type { Files } from './read/files.ts';
import type { History } from './read/history.ts';
import type { Doc } from './read/markdown.ts';
import type { Service } from './readers/reader.ts';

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
  /** The text of every file that was read or skimmed, by its path. */
  texts: Map<string, string | undefined>;
  /** Submodules and symbolic links. */
  opaque: Set<string>;
  presence: Presence;
  /** Tells the user of something that could not be judged. */
  notice(message: string): void;
  /** Says that a source narrower than the detector was asked, and answered. */
  answered(source: string): void;
}

export type Detected = Finding & {
  /** The detector's name, unless it names a narrower one. */
  source?: string;
  /** Where there are many proposals of one batch, they become one chore, in these words. */
  batch?: Finding['cause'];
  /** Other lines on which an earlier release may have proposed this very task. A decision on those holds. */
  formerly?: Citation[];
};

export interface Detector {
  name: string;
  detect(knowledge: Knowledge): Detected[] | Promise<Detected[]>;
}
