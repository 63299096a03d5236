// Tells the credentials in a private file from its other settings. Both are masked in what a step prints, but only a
// credential counts against a change that holds it.

export interface Secrets {
  credentials: string[];
  settings: string[];
}

const SHORTEST_SETTING = 8;
/** Characters for quotes, a sign and `export`. */
const MOST_SYNTAX = 10;

/** Whatever has such a name is a credential. */
const CREDENTIAL_NAME =
  /(?:pass(?:word|wd|phrase)?|secret|token|(?:^|_)pwd?|(?:api|access|private|secret|signing|encryption)_?key)\d*$/;
/** These are also in the names of harmless settings, such as `CACHE_KEY` or `AUTH_PROVIDER`, whose values are words. */
const CREDENTIAL_WORD =
  /pass(?:word|wd|phrase)|secret|token|credential|apikey|(?:^|_)(?:pass|pwd?|pin|keys?|salt|auth|signature)\d*(?:_|$)/;
/** Names of values that look random, and that a site hands to each visitor. */
const PUBLIC_NAME = /(?:^|_)(?:public|publishable)_|(?:^|_)(?:id|sha|commit|version|release)$/;
/** A URL, a path, a host or a mail address. */
const LOCATION = /^(?:[a-z][\w+.-]*:\/\/|[.~]{0,2}\/[a-z\d_./-]*$|(?:[\w.+-]+@)?(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?$)/;
/** The name of another variable, or a small number. */
const PLACEHOLDER = /^(?:\$\{.*\}|[A-Z]+(?:_[A-Z]+)+|\d{0,5})$/;
const URL_PASSWORD = /:\/\/[^\s:/@]{0,200}:(?!\d+\/)([^\s"'`]{1,500})@/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----([^-]{1,10000})-----END/g;
/** `NAME=value`, `name: value` or `"name": "value"`, also several to a line. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]{0,40}(?:=>|:=|=|:(?!\/\/))[ \t]{0,40}(?:"((?:[^"\\\n]|\\.){0,10000})"|'([^'\n]{0,10000})'|`([^`\n]{0,10000})`|([^\s"'`,;&{[]{1,10000}))/g;
/** The same alone on its line, where the value may have spaces and any sign. */
const WHOLE_LINE = /^(?:export |- |[#;]+ ?)?([\w.-]{1,100})(?: ?= ?|: )([^\s"'`{[].*?)(?: #.*)?$/;
const VARIABLE_LINE = /^(?:export )?([A-Z][A-Z\d_]{0,100})=["']?([^\s"'$]{1,10000})["']?\r?$/gm;
/** `NAME=`, `name:` or `"name": {`. */
const NO_VALUE = /^(?:[A-Z\d_]+=|"?[\w.-]+"?: ?[{[]?)$/;
const BASE64 = /^(?:[a-z\d+/]{4}){2,2500}(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=)?$/i;
const STRING = /(["'`])(?:(?!\1)[^\\\n]|\\.){1,10000}\1/g;
const ELEMENT = /<([\w.-]{1,100})>([^<\n]{1,10000})<\//g;

const snakeCase = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toLowerCase();

/** The stretches of a text that no person would write as a word or a number. */
const randomRuns = (text: string) =>
  (text.match(/[a-z\d]{12,}/gi) ?? []).filter(
    (run) => (/\d/.test(run) && /\D/.test(run)) || (/[a-z][A-Z].*[a-z][A-Z]/.test(run) && !/[a-z]{5}/.test(run)),
  );

export const isRandom = (text: string) => randomRuns(text).length > 0;

const captured = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, first = '']) => first);

/** A login may be part of a URL, and a token part of its path or query, as in a webhook's. */
function credentialsInLocation(value: string): string[] {
  const passwords = captured(value, URL_PASSWORD);
  const decoded = passwords.map(
    (text) => new URLSearchParams(`is=${text.replace(/[+&]/g, encodeURIComponent)}`).get('is') ?? '',
  );
  const withoutHost = value.replace(/(:\/\/(?:[^/@]*@)?)[^/?]*/, '$1');
  return [...passwords, ...decoded, ...(value.includes('://') ? randomRuns(withoutHost) : [])];
}

function credentialsInSetting(name: string, value: string): string[] {
  if (LOCATION.test(value)) return credentialsInLocation(value);
  const words = snakeCase(name);
  if (PLACEHOLDER.test(value)) return [];
  if (CREDENTIAL_NAME.test(words) || (CREDENTIAL_WORD.test(words) && /\d.*\d/.test(value))) return [value];
  if (PUBLIC_NAME.test(words)) return [];
  return /^(?:Bearer |Basic )?[!-~]+$/.test(value) && isRandom(value) ? [value] : [];
}

/** Kubernetes and Docker keep a password in Base64, and a program prints it decoded. */
function fromBase64(value: string): string[] {
  const text = BASE64.test(value) ? atob(value) : '';
  return /^[ -~\n]+$/.test(text) ? [text, text.slice(text.indexOf(':') + 1)] : [];
}

/** The names and values of a text, and whether the value stood in quotes. */
const assignmentsIn = (text: string) =>
  [...text.matchAll(ASSIGNMENT), ...text.matchAll(ELEMENT)].map(([, name = '', ...values]) => ({
    name,
    value: values.find((value) => value !== undefined) ?? '',
    isQuoted: values[3] === undefined,
  }));

/** Variables that a step is given on purpose. All but an address is taken for a credential. */
export function secretsInVariables(variables: Record<string, string>): Secrets {
  const values = Object.values(variables);
  return {
    credentials: values.flatMap((value) => (LOCATION.test(value) ? credentialsInLocation(value) : [value])),
    settings: values.filter((value) => LOCATION.test(value)),
  };
}

function secretsInLine(line: string): Secrets {
  if (NO_VALUE.test(line)) return { credentials: [], settings: [] };
  const [, name, value] = WHOLE_LINE.exec(line) ?? [];
  const outer = BASE64.test(line) ? [] : [...assignmentsIn(line), ...(name && value ? [{ name, value }] : [])];
  // A connection string, a query or JSON has settings of its own.
  const pairs = [...outer, ...outer.flatMap(({ value }) => assignmentsIn(value.replaceAll('\\"', '"')))];
  const quoted = [...line.matchAll(/(["'])([^"']*)\1(\s*[:=])?/g)].flatMap(([, , text = '', isName]) =>
    isName ? [] : text,
  );
  const isOneSetting = outer.some(
    (pair) =>
      pair.value.length >= SHORTEST_SETTING && line.length <= pair.name.length + pair.value.length + MOST_SYNTAX,
  );
  // A value that is too short to be masked wherever it stands is still masked beside its name.
  const values = [...pairs.map((pair) => pair.value), ...(isOneSetting ? [] : [line])];
  return {
    credentials: [
      ...pairs.flatMap((pair) => credentialsInSetting(pair.name, pair.value)),
      // A file may hold nothing but a token, or have a format of its own, as `.netrc` and `.pgpass` do.
      ...(pairs.length === 0 ? credentialsInSetting('', line) : []),
      ...captured(line, /^(?:machine .* )?password (\S+)$/g),
      ...captured(line, /^[^\s:]+:[\d*]+:[^\s:]+:[^\s:]+:(\S+)$/g),
    ],
    settings: [...values, ...values.flatMap(randomRuns), ...quoted],
  };
}

/** A file of settings, any part of which may be private. */
export function secretsInSettings(text: string): Secrets {
  const found = text.split('\n').map((line) => secretsInLine(line.trim()));
  const credentials = [...found.flatMap((each) => each.credentials), ...captured(text, PRIVATE_KEY)];
  const settings = found.flatMap((each) => each.settings);
  return {
    credentials: [...credentials, ...[...credentials, ...settings].flatMap(fromBase64)],
    settings: settings.filter(({ length }) => length >= SHORTEST_SETTING),
  };
}

/** Whether a value that is assigned in code or data says that it is a credential. */
function isCredential({ name, value, isQuoted }: ReturnType<typeof assignmentsIn>[number]): boolean {
  if (!CREDENTIAL_WORD.test(snakeCase(name)) || PLACEHOLDER.test(value) || LOCATION.test(value)) return false;
  if (isRandom(value)) return /^[\w+/=.~-]+$/.test(value);
  return isQuoted && /(?:password|passwd|secret)$/i.test(name) && /^\S{8,}$/.test(value);
}

/** Code or data, as in a submodule: masking all of it would hide every error in it, so only what says it is a credential counts. */
export function credentialsInBulk(text: string): string[] {
  const named = assignmentsIn(text).filter(isCredential);
  return [
    ...named.map(({ value }) => value),
    ...[...text.matchAll(VARIABLE_LINE)].flatMap(([, name = '', value = '']) => credentialsInSetting(name, value)),
    ...captured(text, URL_PASSWORD),
    ...captured(text, PRIVATE_KEY),
  ];
}

/** In source code a secret is a string. The rest are names, which errors and changes have every right to. */
export function inStringsOnly(code: string, { credentials, settings }: Secrets): Secrets {
  const strings = [...code.matchAll(STRING)].map(([literal]) => literal.slice(1, -1)).join('\n');
  const isInString = (value: string) =>
    strings.includes(value) || strings.includes(encodeURIComponent(value.toWellFormed()));
  return {
    credentials: [...credentials.filter(isInString), ...captured(code, PRIVATE_KEY)],
    settings: settings.filter(isInString),
  };
}
