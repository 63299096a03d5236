import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide, repeats } from '../../domain/approval.ts';

const seeded = { seed: 2027, numRuns: 300 };

test('no payload makes a decision throw, count early or count twice', () => {
  const waiting = { state: 'waiting', subject: 'abcdef0123', title: '', expiresAt: 'soon' };
  const payload = fc.oneof(fc.anything(), fc.record({ apply: fc.anything(), by: fc.string() }, { requiredKeys: [] }));
  fc.assert(
    fc.property(fc.constantFrom('approve', 'reject'), payload, (action, sent) => {
      expect(decide(undefined, action, sent, 'now').accepted).toBe(false);
      expect(decide(waiting, action, sent, 'too late').accepted).toBe(false);
      const first = decide(waiting, action, sent, 'now');
      if (!first.accepted) return;
      expect(first.approval.apply).toBe(action === 'approve' && sent?.apply === true);
      expect(decide(first.approval, 'approve', {}, 'now').accepted).toBe(false);
      expect(repeats(first.approval, action, sent)).toBe(true);
      expect(repeats(first.approval, 'approve', { apply: true })).toBe(first.approval.apply);
      expect(repeats(first.approval, 'reject', {})).toBe(action === 'reject');
    }),
    seeded,
  );
});
