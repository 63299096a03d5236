export const QUEUES = {
  /** Workflows, and light work. Its workers are on the repositories' host. */
  main: 'pawl',
  /** Agents, builds and checks. */
  agent: 'pawl-agent',
  /** One measurement at a time. */
  measure: 'pawl-measure',
} as const;

export type Queue = (typeof QUEUES)[keyof typeof QUEUES];

/** The type of the failure with which a worker hands a step back untouched. */
export const DECLINED = 'declined';

/** Keyword attributes that a worker registers, for filtering in Temporal's UI. */
export const SEARCH_ATTRIBUTES = { repo: 'PawlRepo', phase: 'PawlPhase' } as const;

/** The key of a workflow's memo that says why it is held. */
export const HELD_MEMO = 'held';
