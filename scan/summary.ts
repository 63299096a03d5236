import { distinct } from '../domain/lists.ts';
import type { ScanResult } from '../domain/proposals/proposal.ts';
import type { Knowledge } from './detector.ts';
import { isTestData } from './read/places.ts';

/** How much of each kind was read. */
export function countRead(
  { docs, records, services }: Pick<Knowledge, 'docs' | 'records' | 'services'>,
  hosts: number,
): ScanResult['read'] {
  const counted = distinct(
    services.filter(({ isPart, project }) => !isPart && !isTestData(project.path)),
    ({ label, project }) => `${label} ${project.path}`,
  );
  const formats = [...Map.groupBy(counted, ({ format }) => format)].map(([format, all]) => [format, all.length]);
  return {
    documents: docs.length,
    records: records.length,
    services: counted.length,
    hosts,
    formats: Object.fromEntries(formats),
  };
}
