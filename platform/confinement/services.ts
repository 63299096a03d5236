import { readFile } from 'node:fs/promises';
import { addressFiles, pawlHome } from '../../config/home.ts';
import { unlessMissing } from '../files.ts';
import { parseJson } from '../json.ts';
import { type Target, targetOf } from './addresses.ts';

export type Service = Target & { name: string };

const withPort = (address: string) => `grpc://${/:\d+$/.test(address) ? address : `${address}:7233`}`;

/** Where a candidate could approve itself or forge a record. Read anew each time: the local ones start and move. */
export async function ownServices(): Promise<Service[]> {
  const { env } = process;
  const files = addressFiles(pawlHome());
  const read = (path: string) => unlessMissing(readFile(path, 'utf8'));
  const embedded: { address?: string; ui?: string } = parseJson((await read(files.server)) ?? '') ?? {};
  const urls = {
    'the Temporal server': [env.TEMPORAL_ADDRESS, embedded.address].map((address) => address && withPort(address)),
    "Temporal's UI": [env.TEMPORAL_UI_URL, embedded.ui],
    "pawl's inbox": [await read(files.inbox)],
    "pawl's store": env.PAWL_STORE?.startsWith('s3://') ? [env.AWS_ENDPOINT_URL_S3, env.AWS_ENDPOINT_URL] : [],
  };
  return Object.entries(urls).flatMap(([name, list]) =>
    list.flatMap((url) => (url && URL.canParse(url) ? [{ name, ...targetOf(url) }] : [])),
  );
}
