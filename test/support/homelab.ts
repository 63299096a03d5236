import { HOSTILE } from './pages.ts';
import { repository } from './pawl.ts';

/** A repository in which a scan finds a wrong fact and a superseded decision. */
export const homelab = () =>
  repository({
    'compose.yaml':
      'services:\n  db:\n    image: postgres:18\n    environment:\n      POSTGRES_PASSWORD: hunter2hunter2\n',
    'README.md': `# Lab\n\nThe db service runs Postgres 16.\n\n    ${HOSTILE}\n`,
    'docs/adr/0001-nfs.md': '# 1. NFS\n\n## Status\n\nAccepted\n',
    'docs/adr/0002-smb.md': '# 2. SMB\n\n## Status\n\nAccepted\n\nSupersedes [1. NFS](0001-nfs.md)\n',
  });
