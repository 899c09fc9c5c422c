import { InvalidArgumentError } from 'commander';
import { compareText } from '../model/natural-order';
import { type FileEntry, sizeOf } from '../sources/source';

/** One process's part of the work. `index` counts from 0. */
export interface Share {
  index: number;
  count: number;
}

const MAX_SHARES = 100_000;
/** Opening a file costs about as much as parsing this many bytes. */
const BYTES_PER_FILE = 2 ** 16;

function shareOf(index = '', count = ''): Share | undefined {
  const isSound =
    /^\d+$/.test(index) && /^\d+$/.test(count) && Number(index) < Number(count) && Number(count) <= MAX_SHARES;
  return isSound ? { index: Number(index), count: Number(count) } : undefined;
}

export function parseShare(text: string): Share {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text.trim()) ?? [];
  const share = shareOf(index, count);
  if (!share) throw new InvalidArgumentError('Give it as I/N, where I counts from 0, such as 0/4 to 3/4.');
  return share;
}

/** Undefined for a process that was started alone. MPI comes first, since `mpirun` in a Slurm job inherits Slurm's. */
export function shareFromLauncher(env: NodeJS.ProcessEnv): Share | undefined {
  // A batch script has a task count and task 0 too, but it is no step, and it is where the merge runs.
  const isBatchScript = env.SLURM_JOB_ID !== undefined && env.SLURM_STEP_ID === undefined && env.SLURM_PROCID === '0';
  const share =
    shareOf(env.OMPI_COMM_WORLD_RANK, env.OMPI_COMM_WORLD_SIZE) ??
    shareOf(env.PMI_RANK, env.PMI_SIZE) ??
    (isBatchScript ? undefined : shareOf(env.SLURM_PROCID, env.SLURM_STEP_NUM_TASKS ?? env.SLURM_NTASKS));
  return share && share.count > 1 ? share : undefined;
}

/**
 * Deals the largest file first, each to the share that has least. If a running job makes the processes list different
 * sizes, a file may be missed, and the merge then reads it.
 */
export function filesOfShare(files: readonly FileEntry[], { index, count }: Share): FileEntry[] {
  const loads = new Float64Array(Math.min(count, files.length));
  return files
    .toSorted((a, b) => sizeOf(b) - sizeOf(a) || compareText(a.path, b.path))
    .filter((file) => {
      const least = loads.reduce((best, load, at) => (load < loads[best] ? at : best), 0);
      loads[least] += sizeOf(file) + BYTES_PER_FILE;
      return least === index;
    });
}
