import { isAbsolute, join } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';

export interface BucketSettings {
  bucket: string;
  /** The folder in the bucket, without a slash at either end; it may be empty. */
  prefix: string;
  endpoint: URL;
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  create: boolean;
}

type Env = NodeJS.ProcessEnv;

const KEY_VARIABLES = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'];
const BUCKET = /^s3:\/\/([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:\/(?!\.)[\w.=-]+)*)\/?$/;

const wrong = (message: string) => new PawlError('bad-config', message);

const isBucket = (env: Env) => Boolean(env.PAWL_STORE?.startsWith('s3://'));

/** The variables that hold the store's keys. A folder has none. */
export const storeKeyVariables = (env: Env = process.env) => (isBucket(env) ? KEY_VARIABLES : []);

/** There is no default, so that a missing variable sends nobody's code to a cloud. */
function endpointOf(env: Env): URL {
  const url = URL.parse(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || '');
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw wrong(
    `The store ${env.PAWL_STORE} needs its server's URL, without a login, in AWS_ENDPOINT_URL_S3: http://HOST:8333, for instance, or https://s3.REGION.amazonaws.com.`,
  );
}

function bucketSettings(location: string, env: Env): BucketSettings {
  const [, bucket, path = ''] = BUCKET.exec(location) ?? [];
  if (!bucket)
    throw wrong(
      'PAWL_STORE must read s3://BUCKET or s3://BUCKET/PREFIX. A bucket has 3 to 63 small letters, digits, dots and dashes; a prefix has letters, digits and "-_.=/".',
    );
  const required = (name: string) => {
    if (!env[name]) throw wrong(`The store ${location} needs ${name}, which is not set.`);
    return env[name];
  };
  return {
    bucket,
    prefix: path.slice(1),
    endpoint: endpointOf(env),
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
    credentials: {
      accessKeyId: required('AWS_ACCESS_KEY_ID'),
      secretAccessKey: required('AWS_SECRET_ACCESS_KEY'),
      sessionToken: env.AWS_SESSION_TOKEN || undefined,
    },
    create: env.PAWL_CREATE_BUCKET === '1',
  };
}

/** The store that `PAWL_STORE` names; by default, a folder in the state folder. */
export function storeSettings(home: string, env: Env): { folder: string } | BucketSettings {
  const location = env.PAWL_STORE || join(home, 'store');
  if (isBucket(env)) return bucketSettings(location, env);
  // A relative path would be another store in each working directory.
  if (isAbsolute(location)) return { folder: location };
  const named = /^[a-z][\w+.-]*:/i.exec(location)?.[0] ?? location;
  throw wrong(`PAWL_STORE must be a folder's absolute path, or s3://BUCKET[/PREFIX]. "${named}" is neither.`);
}
