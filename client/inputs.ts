import { EvolveInput, ExperimentInput, FuseInput, ReviewInput, RunInput } from '../domain/inputs.ts';
import { ScanInput } from '../domain/proposals/input.ts';
import { PublishInput } from '../domain/pull-request.ts';

/** The workflows that a client may start, each with its input. */
export const INPUTS = {
  baseline: RunInput,
  experiment: ExperimentInput,
  evolve: EvolveInput,
  fuse: FuseInput,
  review: ReviewInput,
  scan: ScanInput,
  publish: PublishInput,
};
