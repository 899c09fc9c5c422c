import { formatBytes } from '../../format/bytes';
import { LIMITS } from '../../format/limits';
import { limitError } from '../source';

/**
 * Guards against zip bombs. It counts the bytes of one archive, those inside it included: `read` from it, `made` by
 * unpacking, and `kept` in memory. It throws once they pass a limit.
 */
export class Budget {
  private readBytes = 0;
  private madeBytes = 0;
  private keptBytes = 0;

  constructor(
    private readonly name: string,
    private readonly size = Infinity,
    private readonly onKept?: (bytes: number) => void,
  ) {}

  /**
   * Zip members may overlap, so the count stops at the archive's size: reading bytes twice must not raise the limit.
   */
  read(bytes: number): void {
    this.readBytes = Math.min(this.size, this.readBytes + bytes);
  }

  made(bytes: number): void {
    this.madeBytes += bytes;
    if (this.madeBytes <= Math.max(LIMITS.archiveGrowthFreeBytes, LIMITS.archiveGrowth * this.readBytes)) return;
    throw limitError(
      `${this.name} is past the limit on an archive's growth: it unpacks to over ${LIMITS.archiveGrowth} times its size.`,
      'If you trust it, unpack it and open the folder.',
    );
  }

  kept(bytes: number): void {
    this.keptBytes += bytes;
    this.onKept?.(bytes);
    if (this.keptBytes <= LIMITS.memoryBytes) return;
    throw limitError(
      `${this.name} unpacks to more than the limit on data held in memory, ${formatBytes(LIMITS.memoryBytes)}.`,
      'Unpack it and open the folder.',
    );
  }
}
