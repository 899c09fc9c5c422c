import {
  isArchive,
  isEventFile,
  isFinderLitter,
  isSettingsFile,
  isUndrawnProfile,
  mayBeArtifact,
} from '../event-files';
import { checkFileCount, type Failure, SourceError } from '../source';
import { BlobBuilder } from './blob-builder';
import type { Budget } from './budget';

export interface MemberWriter {
  write(chunk: Uint8Array): void;
  /** Keeps what was written, be it all of the member or not. */
  close(): void;
}

/** What an archive holds, gathered while it is read. */
export class Contents {
  /** Event files, artifacts, files of settings and archives. A later member replaces an earlier one of the same path, as unpacking would. */
  readonly members = new Map<string, Blob>();
  /** The sizes of the members that are only listed. */
  readonly undrawn = new Map<string, number | undefined>();
  /** The first thing that went wrong. */
  failure?: Failure;
  /** The members' first folder. Null once two differ in it. */
  private top: string | null | undefined;

  constructor(
    private readonly name: string,
    readonly budget: Budget,
    /** If given, exactly these members are wanted, whatever their kind. */
    private readonly only?: ReadonlySet<string>,
  ) {}

  /** The folder that holds every member, if there is one. */
  get topFolder(): string | undefined {
    return this.top ?? undefined;
  }

  /** Takes note of a file, and gives its path if its bytes are wanted. */
  meet(storedName: string, size: number | undefined): string | undefined {
    const path = memberPath(storedName);
    if (path === '' || isFinderLitter(path)) return undefined;
    const top = path.includes('/') ? path.slice(0, path.indexOf('/')) : null;
    this.top = this.top === undefined || this.top === top ? top : null;
    if (this.only) return this.only.has(path) ? path : undefined;
    if (isEventFile(path) || isArchive(path) || isSettingsFile(path)) return path;
    if (!isUndrawnProfile(path)) return mayBeArtifact(path) ? path : undefined;
    checkFileCount(this.undrawn.set(path, size).size);
    return undefined;
  }

  add(path: string, blob: Blob): void {
    checkFileCount(this.members.set(path, blob).size);
  }

  create(path: string): MemberWriter {
    let builder: BlobBuilder | undefined = new BlobBuilder();
    return {
      write: (chunk) => {
        this.budget.kept(chunk.length);
        builder?.add(chunk);
      },
      close: () => {
        if (builder) this.add(path, builder.build());
        builder = undefined;
      },
    };
  }

  /** Keeps what `fill` writes before it meets damage, but nothing of a member that passes a limit or cannot be fetched. */
  async fill(path: string, fill: (write: MemberWriter['write']) => Promise<unknown>): Promise<void> {
    const member = this.create(path);
    try {
      await fill(member.write);
    } catch (error) {
      if (!(error instanceof SourceError)) member.close();
      throw error;
    }
    member.close();
  }

  noteDamage(): void {
    this.failure ??= damagedArchive(this.name);
  }

  refuse(predicate: string, cure: string): void {
    this.failure ??= { kind: 'bad-archive', cause: `${this.name} ${predicate}`, cure };
  }
}

export function damagedArchive(name: string): Failure {
  const cause = `${name} is cut short or damaged, so only part of it could be read.`;
  return { kind: 'bad-archive', cause, cure: 'Copy or download it again.' };
}

/** Nothing is written to disk, so a path that climbs or starts at a root is only tidied. */
export function memberPath(storedName: string): string {
  const segments = storedName.normalize('NFC').split('/');
  return segments.filter((segment) => !/^\.{0,2}$/.test(segment)).join('/');
}
