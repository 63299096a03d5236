import type { Target } from '../platform/plugins/target.ts';
import { createCode } from './code/index.ts';
import { createSite } from './site/index.ts';

export const createTargets = (): Target[] => [createSite(), createCode()];
