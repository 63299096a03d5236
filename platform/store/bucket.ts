import { createReadStream } from 'node:fs';
import { unescape as decode } from 'node:querystring';
import type { Readable } from 'node:stream';
import {
  CreateBucketCommand,
  type CreateBucketConfiguration,
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
} from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { PawlError } from '../../domain/reasons.ts';
import { explain } from './bucket-failures.ts';
import type { BucketSettings } from './settings.ts';
import { namesOf, partsOf, type Store, StoreRefusal } from './store.ts';

const SILENCE_MS = 20_000;
const REMOVALS_AT_ONCE = 16;
const PART_BYTES = 8 * 2 ** 20;

/** A listing's XML cannot hold control characters, and SeaweedFS reads a backslash as a slash. */
const encode = (name: string) => name.toWellFormed().replace(/[%\\\p{Cc}]/gu, encodeURIComponent);

const unless = (name: string | RegExp) => (error: Error) =>
  error.name.match(name) ? undefined : Promise.reject(error);

/** The server, region and keys are given, so the SDK seeks them neither in `~/.aws` nor at a cloud's metadata address. */
const clientFor = ({ endpoint, region, credentials }: BucketSettings, silenceMs: number) =>
  new S3Client({
    endpoint: endpoint.href,
    region,
    credentials,
    defaultsMode: 'standard',
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    forcePathStyle: true,
    // Many compatible servers lack the newer checksums. The signature covers each body.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    expectContinueHeader: false,
    cacheMiddleware: true,
    requestHandler: {
      connectionTimeout: silenceMs,
      socketTimeout: silenceMs,
      // The time to connect includes any wait for a free socket.
      httpAgent: { maxSockets: Infinity },
      httpsAgent: { maxSockets: Infinity },
    },
  });

/** An S3-compatible store. It rejects unless the bucket answers. A request is given up after `silenceMs` without a byte. */
export async function bucketStore(settings: BucketSettings, silenceMs = SILENCE_MS): Promise<Store> {
  const { bucket: Bucket, prefix, region } = settings;
  const client = clientFor(settings, silenceMs);
  const objectKey = (key: string) => [...partsOf(prefix), ...partsOf(key).map(encode)].join('/');
  const below = (key: string) => objectKey(key).replace(/.$/s, '$&/');
  const failure = (error: unknown) => Promise.reject(explain(error, settings));

  async function put(key: string, value: Parameters<Store['put']>[1]) {
    const target = { Bucket, Key: objectKey(key) };
    if (typeof value === 'string' || !('file' in value))
      return void (await client.send(new PutObjectCommand({ ...target, Body: Buffer.from(value) })));
    const { Upload } = await import('@aws-sdk/lib-storage');
    const Body = createReadStream(value.file);
    await new Upload({ client, params: { ...target, Body }, partSize: PART_BYTES })
      .done()
      .finally(() => Body.destroy());
  }

  async function open(key: string) {
    const answer = await client.send(new GetObjectCommand({ Bucket, Key: objectKey(key) })).catch(unless('NoSuchKey'));
    return answer?.Body as Readable | undefined;
  }

  /** The objects and folders in a folder, by their whole names. */
  async function entriesOf(Prefix: string) {
    const [objects, folders]: [string[], string[]] = [[], []];
    for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix, Delimiter: '/' })) {
      objects.push(...(page.Contents ?? []).flatMap(({ Key }) => Key ?? []));
      folders.push(...(page.CommonPrefixes ?? []).flatMap((common) => common.Prefix ?? []));
    }
    return { objects, folders };
  }

  async function list(key: string) {
    const { objects, folders } = await entriesOf(below(key));
    const start = below(key).length;
    return namesOf([...objects, ...folders].map((found) => decode(found.slice(start).replace(/\/$/, ''))));
  }

  /** One request an object: removing many at once needs a checksum that servers disagree on. */
  async function removeAll(name: string) {
    const drop = (Key: string) => client.send(new DeleteObjectCommand({ Bucket, Key })).catch(unless('NoSuchKey'));
    const { objects, folders } = await entriesOf(`${name}/`);
    await pLimit(REMOVALS_AT_ONCE).map(objects, drop);
    for (const folder of folders) await removeAll(folder.slice(0, -1));
    // Also for a folder: SeaweedFS goes on listing an empty one.
    await drop(name);
  }

  async function greet() {
    const { IsTruncated } = await client.send(new ListObjectsV2Command({ Bucket, Prefix: below(''), MaxKeys: 1 }));
    if (IsTruncated === undefined) throw new StoreRefusal('Its answer is no listing');
  }

  async function create() {
    // AWS wants to be told every region but its first.
    const place = region === 'us-east-1' ? undefined : ({ LocationConstraint: region } as CreateBucketConfiguration);
    const request = new CreateBucketCommand({ Bucket, CreateBucketConfiguration: place });
    await client.send(request).catch(unless(/^BucketAlready|^OperationAborted/));
    await greet();
  }

  await greet()
    .catch((error) => (settings.create && error.name === 'NoSuchBucket' ? create() : Promise.reject(error)))
    .catch(failure)
    .catch((error) =>
      Promise.reject(error instanceof StoreRefusal ? new PawlError('bad-config', error.message) : error),
    );

  return {
    put: (key, value) => put(key, value).catch(failure),
    open: (key) => open(key).catch(failure),
    get: (key) =>
      open(key)
        .then(async (body) => body && Buffer.concat(await body.toArray()))
        .catch(failure),
    list: (key) => list(key).catch(failure),
    remove: async (key) => removeAll(objectKey(key)).catch(failure),
    locate: (key) => `s3://${Bucket}/${objectKey(key)}`,
  };
}
