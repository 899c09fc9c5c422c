import pLimit from 'p-limit';
import { LIMITS } from '../../format/limits';
import { baseName, isNamedAsTrace, isProjectorConfig, isUndrawnProfile, mayBeTrace } from '../event-files';
import type { FoundFile } from '../found';
import { readRange } from '../open-bytes';
import { type Artifact, failureOf, type FileEntry, type OpenBytes, stampOf } from '../source';
import type { LookUp } from './artifact';
import { configIn, findProjected, type ReadConfig } from './projector-files';
import { whyNotATrace } from './trace-content';

const PARALLEL_READS = 8;
const UNREAD: ReadConfig = { embeddings: [], problem: 'It could not be read. Check that you may, and reload.' };

/** Finds a logdir's artifacts among its other files. What it reads of a file, it reads again only once that has changed. */
export class ArtifactFinder {
  private readonly configs = new Map<string, { stamp: string; config: ReadConfig }>();
  /** Whether files are traces, by their path with its numbers blanked. So one file is read for all ranks and cycles. */
  private readonly shapes = new Map<string, { stamp: string; isTrace: boolean }>();
  private readonly limit = pLimit(PARALLEL_READS);

  constructor(private readonly open: OpenBytes) {}

  /** Of two files with the same path, the later one wins. */
  async among(files: readonly FoundFile[], lookUp: LookUp | undefined, signal: AbortSignal): Promise<Artifact[]> {
    const byPath = new Map(files.map((file) => [file.path, file]));
    const doubted = new Map<string, Promise<boolean>>();
    const isTrace = (file: FileEntry): Promise<boolean> => {
      const shape = file.path.replace(/\d+/g, '0');
      const verdict = doubted.get(shape) ?? this.limit(() => this.holdsTrace(shape, file, signal));
      doubted.set(shape, verdict);
      return verdict;
    };
    // A listed file may be a link to anywhere, so only a source's look-up may give one that is on disk.
    const namedFile: LookUp = async (path, folder) =>
      byPath.get(path)?.location.kind === 'disk'
        ? lookUp?.(path, folder)
        : (byPath.get(path) ?? lookUp?.(path, folder));
    const found = [...byPath.values()].map(async ({ role, mayBeAbsent, ...file }): Promise<Artifact[]> => {
      const { path } = file;
      if (role === 'undrawn' || role === 'trace') return [{ ...file, role }];
      if (isProjectorConfig(path)) return this.projectorIn(file, namedFile, signal);
      if (isUndrawnProfile(path)) return [{ ...file, role: 'undrawn' }];
      if (isNamedAsTrace(path)) return [{ ...file, role: !mayBeAbsent || (await isTrace(file)) ? 'trace' : 'undrawn' }];
      return mayBeTrace(path) && file.size !== 0 && (await isTrace(file)) ? [{ ...file, role: 'trace' }] : [];
    });
    const all = (await Promise.all(found)).flat();
    // A file that a config names and that is an artifact in its own right keeps its own role: the last of a path wins.
    const inTurn = all.toSorted((a, b) => Number(b.role === 'projected') - Number(a.role === 'projected'));
    return [...new Map(inTurn.map((artifact) => [artifact.path, artifact])).values()];
  }

  private async holdsTrace(shape: string, file: FileEntry, signal: AbortSignal): Promise<boolean> {
    const [stamp, known] = [`${file.path} ${stampOf(file)}`, this.shapes.get(shape)];
    if (known?.isTrace || known?.stamp === stamp) return known.isTrace;
    const isTrace = await whyNotATrace(this.open, file, signal).then(
      (refusal) => !refusal,
      () => (signal.throwIfAborted(), false),
    );
    this.shapes.set(shape, { stamp, isTrace });
    return isTrace;
  }

  private async projectorIn(listed: FileEntry, lookUp: LookUp, signal: AbortSignal): Promise<Artifact[]> {
    const folder = listed.path.slice(0, -baseName(listed.path).length);
    const file = await lookUp(listed.path, folder);
    const config = file && (await this.limit(() => this.read(file, signal)));
    if (!config) return [{ ...listed, role: 'undrawn' }];
    const { embeddings, files } = await findProjected(config, file.path, (path) => this.limit(lookUp, path, folder));
    return [
      { ...file, ...config, role: 'projector', embeddings },
      ...files.map((named): Artifact => ({ ...named, role: 'projected' })),
    ];
  }

  /** Undefined if it is not there. An older manifest names configs without saying whether they exist. */
  private async read(file: FileEntry, signal: AbortSignal): Promise<ReadConfig | undefined> {
    const { path, location, size = Infinity } = file;
    const [stamp, known] = [stampOf(file), this.configs.get(path)];
    if (known?.stamp === stamp) return known.config;
    try {
      const range = { start: 0, end: Math.min(size, LIMITS.projectorConfigBytes + 1) };
      const config = configIn(size === 0 ? new Uint8Array() : await readRange(this.open, location, range, signal));
      this.configs.set(path, { stamp, config });
      return config;
    } catch (error) {
      signal.throwIfAborted();
      return known?.config ?? (failureOf(error).kind === 'not-found' ? undefined : UNREAD);
    }
  }
}
