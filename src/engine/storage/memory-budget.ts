import type { Keeper } from './keeper';

// Shares of the budget. Points that are not yet in a segment are written out (spilled) at the first, and parsers wait
// at the second. These are low because a parser's thread never gives back memory that it has once used. The segment
// reader's cache gets the third, and the charts in use about a half.
const SPILLS_AT = 1 / 8;
const PARSERS_WAIT_AT = 1 / 4;
const READER_SHARE = 1 / 4;
/** With a cache, a load may hold this much more for what cannot be spilled: tables, archives, batches on their way. */
const ALLOWANCE_BYTES = 2 ** 28;

/** Keeps what loads hold within a size: by moving it to segments where they can be written, and otherwise as a limit. */
export class MemoryBudget {
  /** What the last spill could not move. */
  private floorBytes = 0;
  private spilling: Promise<void> | undefined;

  constructor(
    private readonly maxBytes: number,
    private readonly heldBytes: () => number,
    private readonly keepers: () => Keeper[],
  ) {}

  get readerBytes(): number {
    return READER_SHARE * this.maxBytes;
  }

  /** Set while parsers are ahead of the disk. */
  get room(): Promise<void> | undefined {
    return this.spilling && this.heldBytes() - this.floorBytes > PARSERS_WAIT_AT * this.maxBytes
      ? this.spilling
      : undefined;
  }

  /** Call when more is held. False if the load must stop. */
  holds(): boolean {
    const held = this.heldBytes();
    const keepers = this.keepers().filter(({ failure }) => !failure);
    if (keepers.length === 0) return held <= this.maxBytes;
    this.floorBytes = Math.min(this.floorBytes, held);
    if (held - this.floorBytes > SPILLS_AT * this.maxBytes) this.spilling ??= this.spill(keepers);
    return held <= Math.max(this.maxBytes, PARSERS_WAIT_AT * this.maxBytes + ALLOWANCE_BYTES);
  }

  private async spill(keepers: Keeper[]): Promise<void> {
    let left = this.heldBytes();
    for (const keeper of keepers) left -= await keeper.spill();
    [this.floorBytes, this.spilling] = [Math.max(0, left), undefined];
  }
}
