import type { Target } from '../platform/plugins/target.ts';
import { createCode } from './code/index.ts';
import { createSite } from './site/index.ts';

/** `init` takes the first that recognises a project. */
export const createTargets = (): Target[] => [createSite(), createCode()];
