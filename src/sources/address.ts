// Addresses as users type or paste them: tidying them, taking out their secrets, and encoding their paths.

const SIGNATURE = /[?&](x-amz-signature|x-goog-signature|signature|sig|token|access_token|jwt)=/i;
const WRAPPERS = ['""', "''", '``', '<>', '“”', '‘’'];

const WITHOUT_HTTPS =
  /^(www\.[^/]+|github\.com|huggingface\.co|hf\.co|[^/]+\.(github\.io|googleapis\.com|amazonaws\.com))(\/|$)/i;
const WITHOUT_HTTP = /^([\w.-]+:\d+|localhost|\d+(\.\d+){3})(\/|$)/i;

/** For Basic authentication. */
export interface Login {
  user: string;
  password: string;
}

/** For signing requests to S3. Temporary keys come with a session token. */
export interface S3Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** An address as it was meant, without the spaces and quotes that pasting adds. */
export function cleanAddress(address: string): string {
  let text = address.trim();
  while (text.length > 1 && WRAPPERS.includes(text[0] + text.at(-1))) text = text.slice(1, -1).trim();
  return text;
}

/** Adds the scheme where the start is plainly a host, and not a relative path. */
export function withScheme(text: string): string {
  return WITHOUT_HTTPS.test(text) ? `https://${text}` : WITHOUT_HTTP.test(text) ? `http://${text}` : text;
}

/** Takes `user:password@` out of an address, also where the password is not encoded or the scheme is left out. */
export function splitLogin(given: string): { address: string; login?: Login } {
  const text = cleanAddress(given).replace(/([?&]endpoint=(?:https?:\/\/)?)[^/&]*@/i, '$1');
  const [, scheme = '', rest] = /^([a-z][a-z\d+.-]*:\/\/)?(.*)$/is.exec(text) as string[];
  // The login normally ends before any slash, `?` or `#`. But a password may hold those unencoded, so if the text
  // before them is no valid host and port, the second pattern looks further for the `@`.
  const usual = scheme ? /^([^/?#]*)@(.*)$/s : /^([^/\\?#:]+:[^/\\?#]*)@(.+)$/s;
  const [, info, place] = usual.exec(rest) ?? (scheme && /^([^/?#:[]+:(?!\d*(?:[/?#]|$)).*?)@(.*)$/s.exec(rest)) ?? [];
  if (info === undefined) return { address: text };
  const [user, ...password] = info.split(':').map(decodePath);
  const address = scheme ? scheme + place : withScheme(place) === place ? `https://${place}` : withScheme(place);
  return { address, login: info === '' ? undefined : { user, password: password.join(':') } };
}

/** Equal for the spellings of one logdir: relative or whole, with or without its last slash or its manifest's name. */
export function identityOf(address: string, baseUrl?: string): string {
  const text = withScheme(cleanAddress(address));
  const url = parseUrl(text, baseUrl);
  const isWeb = url !== undefined && /^https?:$/.test(url.protocol);
  const [, place, query] = /^([^?]*)(.*)$/s.exec(isWeb ? url.origin + url.pathname + url.search : text) as string[];
  return (isWeb ? decodePath(place) : place).replace(/(?<!\/)\/+(rankboard\.json)?$/, '') + query;
}

/** Whether the address holds its own credential, so that whoever has it can read the data. */
export function isPresigned(address: string): boolean {
  return SIGNATURE.test(address) || splitLogin(address).address !== cleanAddress(address);
}

/** The address as it may be shown or stored. A signature's other parameters name the signer, so they go too. */
export function withoutSecrets(address: string): string {
  const text = splitLogin(address).address;
  return SIGNATURE.test(text) ? text.replace(/[?&].*/s, '') : text;
}

/** The address without its query, which may hold a signature and never helps a reader. */
export function shownUrl(url: string): string {
  return withoutSecrets(url).replace(/[?#].*/s, '');
}

/** Whether the text names a host, as opposed to a path on disk. */
export function hasScheme(address: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(cleanAddress(address));
}

export function encodePath(path: string): string {
  return path.split('/').map(encodeSegment).join('/');
}

/** Half a surrogate pair would make `encodeURIComponent` throw. */
export function encodeSegment(segment: string): string {
  return encodeURIComponent(segment.replace(/\p{Surrogate}/gu, '\uFFFD'));
}

/** Never throws: a stray `%` stays, and bytes that are not UTF-8 become U+FFFD. */
export function decodePath(path: string): string {
  return path.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    const bytes = Uint8Array.from(escapes.slice(1).split('%'), (hex) => parseInt(hex, 16));
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  });
}

export function parseUrl(text: string, base?: string | URL): URL | undefined {
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}

/** Whether a path from a listing stays below the logdir. */
export function isInside(path: string): boolean {
  return path.split('/').every((segment) => segment !== '' && segment !== '.' && segment !== '..');
}
