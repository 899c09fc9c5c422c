import { textOf } from '../format/bytes';
import { baseName, MANIFEST_NAME } from './event-files';
import { readRange } from './open-bytes';
import { type FileEntry, type Gaps, type Listing, type OpenBytes, stampOf } from './source';

const MAX_MANIFEST_BYTES = 2 ** 25;

type Noted = Gaps & Pick<Listing, 'settings'>;

/**
 * Reads the gaps and settings noted in manifests. A published folder that is opened from disk is listed by walking it,
 * but only its manifest has its settings, and says which ranks were left out.
 */
export class NotedGaps {
  private known = new Map<string, Noted>();

  constructor(private readonly open: OpenBytes) {}

  /** Of every manifest among the files. Each is read again only once it has changed. */
  async among(files: readonly FileEntry[], signal: AbortSignal): Promise<Noted[]> {
    const known = new Map<string, Noted>();
    for (const file of files.filter(({ path }) => baseName(path) === MANIFEST_NAME)) {
      const key = `${file.path}\n${stampOf(file)}`;
      // A manifest that cannot be read is ignored, since the logs are usable without it.
      const gaps = this.known.get(key) ?? (await this.read(file, signal).catch(() => signal.throwIfAborted()));
      if (gaps) known.set(key, gaps);
    }
    this.known = known;
    return [...known.values()];
  }

  private async read({ path, location, size = MAX_MANIFEST_BYTES }: FileEntry, signal: AbortSignal): Promise<Noted> {
    const range = { start: 0, end: Math.min(size, MAX_MANIFEST_BYTES) };
    const text = textOf(await readRange(this.open, location, range, signal));
    if (!/"(leftOut|cutShort|settings)"/.test(text)) return {};
    const { leftOut, cutShort, settings } = (await import('./hosts/manifest')).parseManifest(text) ?? {};
    const place = (own: string): string => (path.slice(0, -MANIFEST_NAME.length) + own).replace(/\/$/, '');
    return {
      leftOut: leftOut?.map(place),
      cutShort: cutShort?.map(place),
      settings: settings?.map((each) => ({ ...each, path: place(each.path) })),
    };
  }
}

/** Leaves out a list that would be empty. */
export function joinGaps(...all: Gaps[]): Gaps {
  const [leftOut, cutShort] = (['leftOut', 'cutShort'] as const).map((kind) => [
    ...new Set(all.flatMap((gaps) => gaps[kind] ?? [])),
  ]);
  return { ...(leftOut.length > 0 && { leftOut }), ...(cutShort.length > 0 && { cutShort }) };
}
