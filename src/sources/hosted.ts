import { cleanAddress, encodePath, parseUrl } from './address';
import { readText, request } from './http/request';
import { SourceError, type Source } from './source';

export interface HostedOptions {
  baseUrl?: string;
  tokens?: Record<string, string>;
  endpoints?: Record<string, string>;
}

export function hostedSource(address: string, options: HostedOptions = {}): Source {
  const url = parseUrl(cleanAddress(address), options.baseUrl);
  if (!url) throw new SourceError({ kind: 'bad-address', cause: 'That is not a URL.', cure: 'Check the address.' });
  const manifest = url.href.replace(/\/?(rankboard\.json)?$/, '/rankboard.json');
  return {
    name: manifest.split('/').at(-2) ?? url.host,
    pollSeconds: 5,
    async list(signal) {
      const text = await readText(await request({ url: manifest }, signal), 2 ** 26);
      const files = (JSON.parse(text) as { files: { path: string; size?: number }[] }).files.map(({ path, size }) => ({
        path,
        sizeHint: size,
        location: { kind: 'url', url: new URL(encodePath(path), manifest).href } as const,
      }));
      return { files, companions: [], failures: [] };
    },
  };
}
