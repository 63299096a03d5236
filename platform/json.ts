import { unlessThrown } from './errors.ts';

/** Undefined if the text is not JSON. A byte order mark is no fault. */
export const parseJson = (text: string): unknown => unlessThrown(() => JSON.parse(text.trim()));
