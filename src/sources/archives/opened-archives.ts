import pLimit from 'p-limit';
import { formatBytes } from '../../format/bytes';
import { type FileEntry, type OpenBytes, sizeOf, stampOf } from '../source';
import type { Expansion } from './expand';

const PARALLEL_ARCHIVES = 4;
/** A hosted tar file must be downloaded to be listed. One this large beside event files is most likely a model. */
const LARGE_TAR_BYTES = 256e6;
/** An archive this large is not opened by a later listing while it is still being written. */
const SLOW_ARCHIVE_BYTES = 32e6;
const NOTHING: Expansion = { files: [], others: [], failures: [] };

interface OpeningOptions {
  signal: AbortSignal;
  /** The archive is the whole logdir, and not one file among others. */
  isAlone: boolean;
  areBesideLogs: boolean;
  /** The bytes that all of the archives' members now take in memory. */
  onUnpacked(bytes: number): void;
  onOpened(expansion: Expansion): void;
}

interface Opened {
  /**
   * The archive's stamp when it was opened. Undefined after a failure that may pass, so that the next listing tries
   * again.
   */
  stamp: string | undefined;
  expansion: Expansion;
  heldBytes: number;
}

/** The archives of one logdir. It remembers each one's contents until the archive changes. */
export class OpenedArchives {
  private readonly opened = new Map<string, Opened>();
  /** Undefined before the first listing. */
  private lastStamps: Map<string, string> | undefined;
  private heldBytes = 0;

  constructor(private readonly open: OpenBytes) {}

  /** Small ones come first, so that a model's weights delay no archive of logs. */
  async openAll(archives: readonly FileEntry[], options: OpeningOptions): Promise<void> {
    const stamps = new Map(archives.map((file) => [file.path, stampOf(file)]));
    for (const path of this.opened.keys()) if (!stamps.has(path)) this.forget(path);
    const limit = pLimit(PARALLEL_ARCHIVES);
    const inTurn = archives.toSorted((a, b) => sizeOf(a) - sizeOf(b));
    const openings = inTurn.map((file) => limit(async () => options.onOpened(await this.expansionOf(file, options))));
    await Promise.allSettled(openings);
    options.onUnpacked(this.heldBytes);
    await Promise.all(openings);
    this.lastStamps = stamps;
  }

  private async expansionOf(file: FileEntry, options: OpeningOptions): Promise<Expansion> {
    const { signal, isAlone } = options;
    if (options.areBesideLogs && isLargeHostedTar(file)) return passedOver(file);
    const [stamp, known] = [stampOf(file), this.opened.get(file.path)];
    const isBeingWritten = this.lastStamps !== undefined && this.lastStamps.get(file.path) !== stamp;
    const mustWait = isBeingWritten && sizeOf(file) > SLOW_ARCHIVE_BYTES && !isAlone;
    if (known?.stamp === stamp || mustWait) return known?.expansion ?? NOTHING;

    const { expand } = await import('./expand');
    this.forget(file.path);
    const opened: Opened = { stamp: undefined, expansion: NOTHING, heldBytes: 0 };
    const onKept = (bytes: number): void => {
      opened.heldBytes += bytes;
      options.onUnpacked((this.heldBytes += bytes));
      signal.throwIfAborted();
    };
    try {
      opened.expansion = await expand(file, { open: this.open, signal, isAlone, onKept });
    } catch (error) {
      this.heldBytes -= opened.heldBytes;
      throw error;
    }
    const wouldRecur = opened.expansion.failures.every(({ failure }) =>
      ['bad-archive', 'limit'].includes(failure.kind),
    );
    this.forget(file.path);
    this.opened.set(file.path, { ...opened, stamp: wouldRecur ? stamp : undefined });
    return opened.expansion;
  }

  private forget(path: string): void {
    this.heldBytes -= this.opened.get(path)?.heldBytes ?? 0;
    this.opened.delete(path);
  }
}

function isLargeHostedTar(file: FileEntry): boolean {
  return file.location.kind === 'url' && /\.(tar\.gz|tgz)$/i.test(file.path) && sizeOf(file) > LARGE_TAR_BYTES;
}

function passedOver({ path }: FileEntry): Expansion {
  const cause = `It is over ${formatBytes(LARGE_TAR_BYTES)} and lies beside event files, so it was not downloaded.`;
  const failure = { kind: 'limit', cause, cure: 'If it holds logs, open it by its own address.' } as const;
  return { ...NOTHING, failures: [{ path, failure }] };
}
