import { records } from './decisions/index.ts';
import type { Detector } from './detector.ts';
import { absentServices } from './docs/absent.ts';
import { coverage } from './docs/coverage.ts';
import { links } from './docs/links.ts';
import { reviews } from './docs/reviews.ts';
import { cluster } from './drift/cluster.ts';
import { drift } from './drift/index.ts';
import { images } from './facts/images.ts';
import { facts } from './facts/index.ts';

export const DETECTORS: Detector[] = [records, coverage, absentServices, links, reviews, drift, cluster, facts, images];
