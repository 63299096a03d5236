import { statfs } from 'node:fs/promises';
import { Outage } from '../domain/reasons.ts';

/** A program that ran out of space has often removed its half-written file by the time that we look. */
const LEAST_FREE_BYTES = 16e6;

export async function isFull(dir: string): Promise<boolean> {
  const { bavail, bsize, files, ffree } = await statfs(dir);
  // A file system that does not count its files, such as btrfs, gives zero for both.
  return bavail * bsize < LEAST_FREE_BYTES || (files > 0 && ffree === 0);
}

/** What fails on a full disk says nothing about a candidate. */
export async function assertRoom(dir: string): Promise<void> {
  if (await isFull(dir)) throw new Outage(`The disk of ${dir} is full.`);
}
