import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { parse } from 'ini';
import { statOf } from './paths.ts';
import { searchPath } from './toolchains.ts';

const HARMLESS =
  /^(LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|(PYENV|RBENV|NODENV)_VERSION|RUSTUP_TOOLCHAIN|COREPACK_(ENABLE_\w+|INTEGRITY_KEYS))$/;

/** Variables that name certificates or a toolchain. What they name is readable. */
const PATH_VARIABLES = [
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'CURL_CA_BUNDLE', 'REQUESTS_CA_BUNDLE'],
  ...['GIT_SSL_CAINFO', 'PIP_CERT', 'NIX_SSL_CERT_FILE', 'JAVA_HOME', 'GOROOT'],
];

/** Version managers look in the home, and a step has another. Each with its usual folder and the parts that it needs. */
const MANAGERS: Record<string, [string, ...string[]]> = {
  PYENV_ROOT: ['.pyenv'],
  RBENV_ROOT: ['.rbenv'],
  NODENV_ROOT: ['.nodenv'],
  VOLTA_HOME: ['.volta'],
  ASDF_DATA_DIR: ['.asdf'],
  MISE_DATA_DIR: ['.local/share/mise'],
  RUSTUP_HOME: ['.rustup', 'toolchains', 'settings.toml', 'update-hashes', 'downloads', 'tmp'],
};

const REGISTRY_VARIABLES = ['COREPACK_NPM_REGISTRY', 'YARN_NPM_REGISTRY_SERVER', 'PIP_INDEX_URL', 'UV_DEFAULT_INDEX'];
const NPM_SETTING = /^((@[\w.-]+:)?registry|cafile|strict-ssl|nodedir|omit-lockfile-registry-resolved)$/;

/** A company's DNS may point these at a cache on its own network. */
const PUBLIC_REGISTRIES = ['registry.npmjs.org', 'registry.yarnpkg.com', 'pypi.org', 'files.pythonhosted.org'];

const MODEL_URL = /^(OPENAI|ANTHROPIC|OLLAMA)_(BASE_URL|API_BASE)$/;

const isWebUrl = (value: string) => /^https?:\/\//.test(value) && URL.canParse(value);

/** Who hands an agent one of the usual variables for a model's URL means it to reach that model. */
export const modelUrls = (variables: Record<string, string>) =>
  Object.entries(variables).flatMap(([name, value]) => (MODEL_URL.test(name) && isWebUrl(value) ? [value] : []));

/** By text, since parsing a URL adds a slash, and corepack then asks for a path with two. */
const withoutLogin = (value: string) => value.replace(/^(\w+:\/\/)[^/]*@/, '$1');

/** The user's own npm settings. A checkout's `.npmrc` is not among them: an agent could name any host in it. */
function npmSettings(): Record<string, string> {
  const { env } = process;
  const named = env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG;
  const ofNode = join(dirname(dirname(process.execPath)), 'etc/npmrc');
  const files = ['/etc/npmrc', ofNode, named ?? join(homedir(), '.npmrc')];
  const settings = [
    ...files
      .filter((file) => statOf(file)?.isFile())
      .flatMap((file) => Object.entries(parse(readFileSync(file, 'utf8')))),
    ...Object.entries(env)
      .filter(([name, value]) => value && /^npm_config_/i.test(name))
      .map(([name, value]) => [name.slice('npm_config_'.length).toLowerCase().replaceAll('_', '-'), value]),
  ];
  return Object.fromEntries(
    settings.filter(([key]) => NPM_SETTING.test(key ?? '')).map(([key, value]) => [key, withoutLogin(String(value))]),
  );
}

export const variablesNamed = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])));

/** What tools need from the worker's surroundings to work as they do for the user. It holds no credential. */
export function inheritedSettings() {
  const npm = npmSettings();
  const paths = variablesNamed(PATH_VARIABLES);
  const registries = Object.entries(variablesNamed(REGISTRY_VARIABLES)).map(
    ([name, url]) => [name, withoutLogin(url)] as const,
  );
  const managers = Object.entries(MANAGERS)
    .map(([name, [usual, ...parts]]) => ({ name, dir: process.env[name] ?? join(homedir(), usual), parts }))
    .filter(({ dir }) => existsSync(dir));
  return {
    npm,
    env: {
      ...variablesNamed(Object.keys(process.env).filter((name) => HARMLESS.test(name))),
      ...paths,
      ...Object.fromEntries([...registries, ...managers.map(({ name, dir }) => [name, dir])]),
      PATH: [...new Set([...searchPath(), dirname(process.execPath)])].join(delimiter),
      TERM: 'dumb',
    } as Record<string, string>,
    readable: [
      ...Object.values(paths),
      ...managers.flatMap(({ dir, parts }) => parts.map((part) => join(dir, part))),
      ...(npm.cafile ? [npm.cafile] : []),
      ...(npm.nodedir ? [join(npm.nodedir, 'include')] : []),
    ],
    registries: [
      ...PUBLIC_REGISTRIES.map((host) => `https://${host}`),
      ...[...Object.values(npm), ...registries.map(([, url]) => url)].filter(isWebUrl),
    ],
  };
}

/** Loopback is left out: inside, it holds the step's own servers and the granted endpoints. */
export function proxyVariables(proxy: string): Record<string, string> {
  const variables = { http_proxy: proxy, https_proxy: proxy, no_proxy: 'localhost,127.0.0.1,::1' };
  return {
    ...variables,
    ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [name.toUpperCase(), value])),
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
    NODE_USE_ENV_PROXY: '1',
  };
}
