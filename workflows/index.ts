export { baseline } from './baseline.ts';
export { escalation } from './escalation.ts';
export { evolve } from './evolve.ts';
export { experiment } from './experiment.ts';
export * from './fuse.ts';
export * from './proposal.ts';
export * from './publish.ts';
export * from './review.ts';
export * from './scan.ts';
