import { InterceptingCall, type Interceptor, Metadata, status } from '@grpc/grpc-js';
import { defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';

type Call = ReturnType<Parameters<Interceptor>[1]>;

/** Stands in for a call on a closed connection. A real one would throw, from a retry's timer, and end the process. */
const cancelledCall = (): Call => ({
  start(_, listener) {
    listener?.onReceiveMessage?.(null);
    listener?.onReceiveStatus?.({
      code: status.CANCELLED,
      details: 'The connection is closed.',
      metadata: new Metadata(),
    });
  },
  cancelWithStatus() {},
  sendMessageWithContext() {},
  sendMessage() {},
  startRead() {},
  halfClose() {},
  getPeer: () => '',
  getAuthContext: () => null,
});

/**
 * A client's calls to Temporal, with the SDK's retries, and a way to give them all up. Closing a connection does not
 * do that, and the SDK's abort signals reach only a call's first attempt and keep every call in memory.
 */
export function createLine() {
  const underWay = new Set<Call>();
  const retries = defaultGrpcRetryOptions();
  let state: 'open' | 'impatient' | 'closed' = 'open';

  const track: Interceptor = (options, nextCall) => {
    if (state === 'closed') return new InterceptingCall(cancelledCall());
    const call = nextCall(options);
    underWay.add(call);
    return new InterceptingCall(call, {
      start: (metadata, _, next) =>
        next(metadata, {
          onReceiveStatus(ending, pass) {
            underWay.delete(call);
            pass(ending);
          },
        }),
    });
  };
  const retry = makeGrpcRetryInterceptor({
    ...retries,
    retryableDecider: (attempt, ending) => state === 'open' && retries.retryableDecider(attempt, ending),
  });

  function hangUp(next: typeof state) {
    state = next;
    for (const call of underWay) call.cancelWithStatus(status.CANCELLED, 'The call was given up.');
  }

  return {
    interceptors: [retry, track],
    /** Cancels the calls under way. Later ones are tried once. */
    hangUp: () => hangUp(state === 'closed' ? state : 'impatient'),
    close: () => hangUp('closed'),
  };
}
