/** The samples of a Prometheus page, each as its labels with `name` and `value`. */
export async function scrape(port) {
  const page = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  return [...page.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    ...Object.fromEntries([...labels.matchAll(/(\w+)="(.*?)"/g)].map(([, key, text]) => [key, text])),
    name,
    value: Number(value),
  }));
}

/** The sum of a metric's samples that have these labels. */
export const total = (samples, name, labels = {}) =>
  samples
    .filter((sample) => Object.entries({ name, ...labels }).every(([key, text]) => sample[key] === text))
    .reduce((sum, { value }) => sum + value, 0);

/** The whole log entries in a worker's output. */
export const entriesOf = (output) => (output.match(/^\{.*\n/gm) ?? []).map((line) => JSON.parse(line));
