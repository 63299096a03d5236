/**
 * A fast sample of a page has `performance` (0 to 100), `fcpMs`, `lcpMs`, `tbtMs`, `cls`, `speedIndexMs` and `bytes`.
 * A full one adds `accessibility`, `best-practices` and `seo`. A command has one depth, `fast`.
 */
export type Depth = 'fast' | 'full';

/** Finite numbers, by metric. */
export type Values = Record<string, number>;
