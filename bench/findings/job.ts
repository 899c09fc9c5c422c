import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { findFindings } from '../../src/analysis/findings/find';
import type { Finding, GroupData } from '../../src/analysis/findings/finding';
import { unpackColumns } from '../../src/format/columns/batch';
import { BatchBuilder } from '../../src/format/columns/batch-builder';
import { RecordScanner } from '../../src/format/records/records';

export interface Points {
  x: Float64Array;
  y: Float32Array;
  wallTimes?: Float64Array;
}

/** The tags of each rank. A rank's number is its index, and one that wrote nothing is undefined. */
export type Job = (Record<string, Points> | undefined)[];

/** A finished job that made a step a second. */
export function groupOf(job: Job, overrides: Partial<GroupData> = {}): GroupData {
  const members = job.flatMap((tags, rank) => (tags ? [{ rank, label: `gpu_${rank}` }] : []));
  const lastWallTimes = members.map(({ rank }) => Math.max(...Object.values(job[rank]).map(({ x }) => x.at(-1) ?? 0)));
  return {
    name: 'gpu_*',
    members,
    areRanks: true,
    otherRanks: [],
    tags: [...new Set(job.flatMap((tags) => Object.keys(tags ?? {})))],
    curve: (tag, member) => job[members[member].rank][tag],
    *wallTimes(tag, member) {
      yield;
      const { x, wallTimes } = job[members[member].rank][tag];
      return wallTimes && { x, y: wallTimes };
    },
    lastWallTime: Math.max(...lastWallTimes),
    now: 1e9,
    lastWallTimeOf: (member) => lastWallTimes[member],
    recordCountOf: (member) => Object.values(job[members[member].rank]).reduce((sum, { x }) => sum + x.length, 1),
    ...overrides,
  };
}

export function findAll(groups: GroupData[]): Finding[] {
  const search = findFindings(groups);
  for (;;) {
    const { done, value } = search.next();
    if (done) return value;
  }
}

export function findingsOf(job: Job, overrides: Partial<GroupData> = {}): Finding[] {
  return findAll([groupOf(job, overrides)]);
}

/** A logdir with one event file in each `gpu_N`. */
export function readJob(logdir: string): Job {
  const job: Job = [];
  for (const file of readdirSync(logdir, { recursive: true, encoding: 'utf8' })) {
    const rank = /^gpu_(\d+).events/.exec(file)?.[1];
    if (rank === undefined) continue;
    const builder = new BatchBuilder();
    new RecordScanner(builder).push(readFileSync(path.join(logdir, file)));
    const { scalars } = builder.take();
    const columns = scalars.tags.map((tag, index) => [tag, unpackColumns(scalars, index)] as const);
    job[Number(rank)] = Object.fromEntries(
      columns.map(([tag, { step, value }]) => [tag, { x: step, y: Float32Array.from(value) }]),
    );
  }
  return job;
}

/** A copy with only the points that `keeps` accepts. */
export function keepPoints(job: Job, keeps: (step: number, rank: number) => boolean): Job {
  return job.map((tags, rank) => {
    const kept = Object.entries(tags ?? {}).map(([tag, { x, y }]) => {
      return [tag, { x: x.filter((step) => keeps(step, rank)), y: y.filter((_, index) => keeps(x[index], rank)) }];
    });
    return tags && Object.fromEntries(kept);
  });
}
