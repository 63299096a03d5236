import type { S3ServiceException } from '@aws-sdk/client-s3';
import { Outage } from '../../domain/reasons.ts';
import { clip, firstLine } from '../../domain/text.ts';
import type { BucketSettings } from './settings.ts';
import { StoreRefusal } from './store.ts';

const PASSING_STATUS = new Set([408, 429, 500, 502, 503, 504, 507]);
const PASSING_NAME = /^(RequestTimeout|IncompleteBody|NoSuchUpload|\w*Quota\w*)$/;
const BROKEN_BODY = new Set(['ECONNRESET', 'ETIMEDOUT']);

const REMEDIES: [RegExp, string][] = [
  [/NoSuchBucket/, 'There is no such bucket. Correct PAWL_STORE, create the bucket, or set PAWL_CREATE_BUCKET=1.'],
  [/InvalidAccessKeyId/, 'It does not know the key in AWS_ACCESS_KEY_ID.'],
  [/SignatureDoesNotMatch/, 'AWS_SECRET_ACCESS_KEY does not belong to the key in AWS_ACCESS_KEY_ID.'],
  [/Token/, 'Renew AWS_SESSION_TOKEN.'],
  [/AccessDenied/, 'The key in AWS_ACCESS_KEY_ID must be allowed to list, read, write and delete there.'],
  [/Redirect|AuthorizationHeaderMalformed/, "AWS_REGION and AWS_ENDPOINT_URL_S3 must name the bucket's region."],
  [/RequestTimeTooSkewed/, "Set this machine's clock."],
];

/** Sorts what the SDK throws into outages and refusals. Any other error, such as a local file's, stays as it is. */
export function explain(error: unknown, { bucket, prefix, endpoint }: BucketSettings): unknown {
  const { name, message, code = '', $metadata } = error as Partial<S3ServiceException> & NodeJS.ErrnoException;
  const store = `The store s3://${bucket}${prefix && `/${prefix}`} at ${endpoint.origin}`;
  const status = $metadata?.httpStatusCode;
  const words = clip(firstLine(message || code), 200).replace(/\.$/, '');
  if (BROKEN_BODY.has(code) || name === 'TimeoutError' || ($metadata && !status))
    return new Outage(`${store} is out of reach (${words}).`);
  if (!status && !(error instanceof StoreRefusal)) return error;
  const answer = status ? `${status} ${name}: ${words}` : words;
  if (PASSING_STATUS.has(status ?? 0) || PASSING_NAME.test(name))
    return new Outage(`${store} is in trouble, or full (${answer}).`);
  const remedy = REMEDIES.find(([pattern]) => pattern.test(name))?.[1] ?? 'Is AWS_ENDPOINT_URL_S3 an S3 server?';
  return new StoreRefusal(`${store} cannot be used (${answer}). ${remedy}`);
}
