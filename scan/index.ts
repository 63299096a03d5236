import { coverage } from './docs/coverage.ts';
import { records } from './decisions/index.ts';
import type { Detector } from './detector.ts';
import { drift } from './drift/index.ts';
import { facts } from './facts/index.ts';

export const DETECTORS: Detector[] = [records, coverage, drift, facts];
