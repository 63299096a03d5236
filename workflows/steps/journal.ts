import { defineSearchAttributeKey } from '@temporalio/common';
import {
  CancellationScope,
  condition,
  setCurrentDetails,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { Candidate } from '../../domain/candidate.ts';
import type { EventCode, Notice } from '../../domain/events.ts';
import { FORMAT_VERSION } from '../../domain/formats.ts';
import { runIdOf } from '../../domain/inputs.ts';
import type { JournalPage } from '../../domain/journal.ts';
import { SEARCH_ATTRIBUTES } from '../../domain/queues.ts';
import type { Findings, RunStatus } from '../../domain/record.ts';
import { describeStatus } from '../../domain/status.ts';
import { clip, firstLine } from '../../domain/text.ts';
import { addUsage, NO_SPEND, type Usage } from '../../domain/usage.ts';

const LONGEST_MESSAGE = 5000;

export const now = () => new Date().toISOString();

/** What a journal hands to the run that continues it. */
export interface JournalState {
  status: RunStatus;
  pages: number;
}

type Save = (summary: string, input: { page: JournalPage; execution: string }) => Promise<unknown>;

const blankPage = (): Omit<JournalPage, 'number' | 'status'> => ({ findings: {}, candidates: [], events: [] });

function newStatus(repo: string): RunStatus {
  const { workflowId, workflowType } = workflowInfo();
  return {
    formatVersion: FORMAT_VERSION,
    id: runIdOf(workflowId),
    workflowId,
    workflow: workflowType as RunStatus['workflow'],
    repo,
    phase: 'preparing',
    outcome: 'running',
    startedAt: now(),
    updatedAt: now(),
    bestCommit: null,
    counts: { kept: 0, discarded: 0, escalated: 0, dropped: 0 },
    spend: {},
  };
}

/** A run's record. Writing to it never waits: pages go to the store in the background, in order. */
export class Journal {
  #status: RunStatus;
  #pages: number;
  #page = blankPage();
  #unsaved = false;
  #saving = false;
  #failure: unknown;
  #searchable = false;

  constructor(repo: string, carried?: JournalState) {
    this.#status = carried?.status ?? newStatus(repo);
    this.#pages = carried?.pages ?? 0;
  }

  get status(): Readonly<RunStatus> {
    return this.#status;
  }

  get state(): JournalState {
    return { status: this.#status, pages: this.#pages };
  }

  /** An outcome other than `running` tells the waiting command that the result is there: set it last. */
  update(status: Partial<RunStatus>) {
    this.#status = { ...this.#status, ...status };
    if (status.phase) this.#index();
    this.#changed();
  }

  /** Sets top-level fields of the record. */
  found(findings: Findings) {
    Object.assign(this.#page.findings, findings);
    this.#changed();
  }

  note(code: EventCode, message: string, candidate?: number) {
    this.#page.events.push({ at: now(), code, message: clip(message, LONGEST_MESSAGE), candidate });
    this.#changed();
  }

  noteAll(notices: Notice[]) {
    for (const { code, message, candidate } of notices) this.note(code, message, candidate);
  }

  /** Records a candidate's verdict. Call it once for each. */
  conclude(candidate: Candidate) {
    const { number, verdict, reason, change } = candidate;
    const { counts } = this.#status;
    this.#page.candidates.push(candidate);
    this.update({ counts: { ...counts, [verdict]: counts[verdict] + 1 } });
    this.note(verdict, `${change ? `${change.summary}: ` : ''}${reason.message} [${reason.code}]`, number);
  }

  spend(agent: string, usage: Usage) {
    const { spend } = this.#status;
    const before = Object.hasOwn(spend, agent) ? spend[agent] : undefined;
    this.#status = { ...this.#status, spend: { ...spend, [agent]: addUsage(before ?? NO_SPEND, usage) } };
  }

  /** Setting an attribute that is not registered wedges a workflow, so this waits for a worker's word. */
  makeSearchable() {
    this.#searchable = true;
    this.#index();
  }

  /** Resolves when all is in the store. */
  async flush() {
    const isSettled = () => Boolean(this.#failure) || !(this.#unsaved || this.#saving);
    await CancellationScope.nonCancellable(async () => {
      // A signal may add to the page between the condition and this turn.
      do await condition(isSettled);
      while (!isSettled());
    });
    this.assertSound();
  }

  /** Saves pages for as long as the workflow lives. It never rejects. */
  keepSaving(save: Save): Promise<void> {
    return CancellationScope.nonCancellable(async () => {
      for (;;) {
        // The writes of one turn gather on one page.
        await condition(() => this.#unsaved);
        await this.#savePage(save);
      }
    }).catch((error) => {
      this.#failure = error;
    });
  }

  /** A run that can keep no record must not go on spending. */
  assertSound() {
    if (this.#failure) throw this.#failure;
  }

  #index() {
    if (!this.#searchable) return;
    const keyword = (name: string, value: string) => ({ key: defineSearchAttributeKey(name, 'KEYWORD'), value });
    const { repo, phase } = this.#status;
    upsertSearchAttributes([keyword(SEARCH_ATTRIBUTES.repo, clip(repo, 250)), keyword(SEARCH_ATTRIBUTES.phase, phase)]);
  }

  #changed() {
    setCurrentDetails(describeStatus(this.#status));
    this.#unsaved = true;
  }

  async #savePage(save: Save) {
    this.#status = { ...this.#status, updatedAt: now() };
    const page = { ...this.#page, number: this.#pages++, status: this.#status };
    this.#page = blankPage();
    this.#unsaved = false;
    this.#saving = true;
    const summary = page.events.map(({ code, message }) => `${code}: ${firstLine(message)}`).join(' · ');
    const execution = workflowInfo().firstExecutionRunId;
    await save(summary || `Record: ${page.status.phase}`, { page, execution });
    this.#saving = false;
  }
}
