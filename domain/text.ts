/** The characters that steer a terminal or reorder a line. Newlines and tabs are not among them. */
export const UNPRINTABLE = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

export const printable = (text: string) => text.replace(UNPRINTABLE, '');

export const clip = (text: string, most: number) =>
  text.length <= most ? text : `${text.slice(0, most - 1).toWellFormed()}…`;

/** The end of a long output, which is where programs say what went wrong. */
export const tail = (text: string, most: number) =>
  text.length <= most ? text : `…${text.slice(1 - most).toWellFormed()}`;

export const firstLine = (text: string, most = 200) => clip(printable(text).trim().split('\n', 1)[0] ?? '', most);

export const count = (amount: number, one: string, many = `${one}s`) => `${amount} ${amount === 1 ? one : many}`;

export const shortCommit = (commit: string) => commit.slice(0, 10);
