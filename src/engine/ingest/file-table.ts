import { directoryOf } from '../../model/file-names';
import { addScalarsOrigin, loneScalarTag } from '../../model/folding';
import { groupBy } from '../../model/multimap';
import { Directory, type Effect } from './directory';
import type { LogFile } from './log-file';

/** The files of one logdir, by path and by directory. */
export class FileTable {
  readonly byPath = new Map<string, LogFile>();
  readonly directories = new Map<string, Directory<LogFile>>();
  /** Runs times tags. */
  seriesCount = 0;

  get all(): LogFile[] {
    return [...this.byPath.values()];
  }

  get gone(): LogFile[] {
    return this.all.filter(({ state }) => state === 'gone');
  }

  add(file: LogFile): void {
    this.byPath.set(file.path, file);
    this.directoryAt(directoryOf(file.path)).files.add(file);
  }

  /** Runs `add` on the file's directory, and keeps `seriesCount` up to date. */
  fill(file: LogFile, add: (directory: Directory<LogFile>) => Effect): Effect {
    const directory = this.directoryAt(directoryOf(file.path));
    const seriesBefore = directory.seriesCount;
    const effect = add(directory);
    this.seriesCount += directory.seriesCount - seriesBefore;
    return effect;
  }

  /** No read of them may be under way. */
  remove(files: readonly LogFile[]): void {
    for (const [dir, own] of groupBy(files, ({ path }) => directoryOf(path))) {
      const directory = this.directoryAt(dir);
      for (const file of own) {
        directory.files.delete(file);
        this.byPath.delete(file.path);
      }
      this.recount(dir);
      if (directory.files.size === 0) this.directories.delete(dir);
    }
  }

  /** Call once a file in `dir` was emptied. */
  recount(dir: string): void {
    const directory = this.directoryAt(dir);
    this.seriesCount -= directory.seriesCount;
    directory.recount();
    this.seriesCount += directory.seriesCount;
  }

  /**
   * Finds the files of jobs that were deleted and begun again in the same place. If a directory's old files are all
   * gone and it has only `fresh` ones, those are a new job, and not a restart of the old one.
   */
  supersededBy(fresh: ReadonlySet<LogFile>): LogFile[] {
    const gone = fresh.size === 0 ? [] : this.gone;
    if (gone.length === 0) return [];
    const isBegunAnew = (dir: string): boolean => {
      const files = [...(this.directories.get(dir)?.files ?? [])];
      const hadJob = files.some((file) => file.state === 'gone' || file.wasReplaced);
      return hadJob && files.every((file) => file.state === 'gone' || fresh.has(file));
    };
    const begunAnew = new Set([...new Set([...fresh].map(({ path }) => directoryOf(path)))].filter(isBegunAnew));
    return gone.filter((file) => runDirectoriesOf(file).some((dir) => begunAnew.has(dir)));
  }

  private directoryAt(dir: string): Directory<LogFile> {
    const directory = this.directories.get(dir) ?? new Directory();
    this.directories.set(dir, directory);
    return directory;
  }
}

/** Its own directory, and that of the run for which `add_scalars` or `add_hparams` may have written it. */
function runDirectoriesOf({ path, contents }: LogFile): string[] {
  const [dir, tag] = [directoryOf(path), loneScalarTag([contents])];
  if (contents.isTrial) return [dir, directoryOf(dir)];
  const origin = tag === undefined ? undefined : addScalarsOrigin(dir, tag);
  return origin ? [dir, origin.parent] : [dir];
}
