import * as v from 'valibot';
import { identityOf, isPresigned } from '../sources/address';

// zustand's `persist` is not used here: it would overwrite what a newer Rankboard has stored, and hide a failed write.

/** A value in the browser's storage, as `{version, value}`. Storage may be blocked, full, or hold anything. */
interface Stored<T> {
  read(): T;
  /** Returns why it failed, if it did. */
  write(value: T): string | undefined;
}

const VERSION = 1;

export function stored<T>(
  name: string,
  schema: v.GenericSchema<unknown, T>,
  fallback: T,
  area: 'localStorage' | 'sessionStorage' = 'localStorage',
): Stored<T> {
  const key = `rankboard:${name}`;
  const envelope = (): { version?: unknown; value?: unknown } | undefined => {
    try {
      return JSON.parse(globalThis[area].getItem(key) ?? 'null') ?? undefined;
    } catch {
      return undefined;
    }
  };
  return {
    read() {
      const { version, value } = envelope() ?? {};
      const parsed = v.safeParse(schema, value);
      return version === VERSION && parsed.success ? parsed.output : fallback;
    },
    write(value) {
      if (Number(envelope()?.version) > VERSION) return 'A newer Rankboard keeps its data in this browser’s storage';
      try {
        globalThis[area].setItem(key, JSON.stringify({ version: VERSION, value }));
        return undefined;
      } catch (error) {
        const isFull = error instanceof DOMException && error.name === 'QuotaExceededError';
        return isFull ? 'This browser’s storage is full' : 'This browser blocks storage for this page';
      }
    },
  };
}

const MAX_RECENT = 6;

export const recentAddresses = stored('recent', v.array(v.string()), []);

/** A presigned URL is a credential, so it is never stored. */
export function rememberAddress(address: string): void {
  if (isPresigned(address) || !address.includes('://')) return;
  const others = recentAddresses.read().filter((old) => identityOf(old) !== identityOf(address));
  recentAddresses.write([address, ...others].slice(0, MAX_RECENT));
}
