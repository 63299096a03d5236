import { DefaultPayloadConverter, type Payload } from '@temporalio/common';

/**
 * Temporal's converter throws on a payload that it cannot read, which would wedge a workflow for one bad signal.
 * This one gives a string instead, which no schema of an input accepts.
 */
class LenientConverter extends DefaultPayloadConverter {
  override fromPayload<Value>(payload: Payload): Value {
    try {
      return super.fromPayload(payload);
    } catch {
      return 'an unreadable payload' as Value;
    }
  }
}

export const payloadConverter = new LenientConverter();
