const MASK = '***';

/** In each pattern the first group stays, and the rest is the secret. Every repeat before a match is bounded. */
const SECRETS = [
  // The password of a URL. It may hold a slash, unless that ends a port.
  /(:\/\/[^\s:/@]{0,200}:)(?!\d+\/)\S{1,500}(?=@)/g,
  // `curl -u admin:…`, `mysql -p…`.
  /(\bcurl .{0,200}?(?:-u|--user)[ =]["']?[^\s:]{1,100}:|\b(?:mysql|mariadb)\w{0,10} (?:.{0,200}? )?-p)\S+/g,
  // An indented line of YAML, whose value may have spaces and bars.
  /(^ {2,40}(?:- )?["']?\w{0,60}(?:pass(?:word|wd|phrase)?|secret|token)(?:=|: ))\S.*/gi,
  /(\b(?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  // `DB_PASSWORD=…`, `"apiKey": "…"`, `| **Password** | … |`, `${TOKEN:-…}`.
  /((?:pass(?:word|wd|phrase)?|pwd|_pw|secret|token|credentials?|salt|(?:api|access|private|[_-])key)(?:_\w{1,40})?["'`*]{0,3} {0,40}(?::-|:(?!v?\d+\.\d)|[=|]|is:? |(?<= )(?=[`"]))\*{0,2} {0,40})(?:"[^"]*"|'[^']*'|`[^`]*`|[^\s|]\S*)/gi,
  /(--[\w-]{0,40}(?:pass(?:word)?|secret|token|key) )[^\s-]\S*/gi,
  // Tokens that announce themselves: GitHub, GitLab, Slack, OpenAI and Anthropic, AWS, Google, JWT.
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|sk_live_|AKIA|AIza|eyJ)[\w.-]{16,}/g,
];

/** Hides what looks like a secret. It would rather hide a harmless word than show a password. */
export const maskSecrets = (text: string) => SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${MASK}`), text);
