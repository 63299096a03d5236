import { join } from 'node:path';
import { folderStore } from './folder.ts';
import type { Store } from './store.ts';

export const openStore = async (home: string): Promise<Store> => folderStore(join(home, 'store'));
