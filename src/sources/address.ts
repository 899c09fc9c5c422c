const SIGNATURE = /[?&](x-amz-signature|x-goog-signature|signature|sig|token|access_token|jwt)=/i;
const USER_INFO = /^([a-z][a-z\d+.-]*:\/\/)[^/?#]*@/i;
const WRAPPERS = ['""', "''", '``', '<>', '“”', '‘’'];

/** An address as it was meant, without the spaces and quotes that pasting adds. */
export function cleanAddress(address: string): string {
  let text = address.trim();
  while (text.length > 1 && WRAPPERS.includes(text[0] + text.at(-1))) text = text.slice(1, -1).trim();
  return text;
}

/** Whether the address holds its own credential, so that whoever has it can read the data. */
export function isPresigned(address: string): boolean {
  return SIGNATURE.test(address) || USER_INFO.test(cleanAddress(address));
}

/** The address as it may be shown or stored. A signature's other parameters name the signer, so they go too. */
export function withoutSecrets(address: string): string {
  const text = cleanAddress(address).replace(USER_INFO, '$1');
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
