import { folderStore } from './folder.ts';
import { storeSettings } from './settings.ts';
import type { Store } from './store.ts';

/** The store that `PAWL_STORE` names. It rejects if a bucket is wrong or out of reach. */
export async function openStore(home: string, env = process.env): Promise<Store> {
  const settings = storeSettings(home, env);
  if ('folder' in settings) return folderStore(settings.folder, { durable: true });
  // The SDK takes longer to load than `pawl status` takes on a folder.
  return (await import('./bucket.ts')).bucketStore(settings);
}
