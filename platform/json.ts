/** Undefined if the text is not JSON. A byte order mark is no fault. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}
