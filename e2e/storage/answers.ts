import { createHash } from 'node:crypto';
import { inThreadParser, ParserPool } from '../../src/engine/ingest/parser-pool';
import { EngineService } from '../../src/engine/service/service';
import type { Storage } from '../../src/engine/storage/shelf';
import { WINDOW } from '../../src/engine/testing/charts';
import type { Catalog } from '../../src/model/catalog';
import type { LoadFilter } from '../../src/model/load-filter';
import { storageIn } from '../../src/runtime/node/cache-storage';
import { DiskCache } from '../../src/segments/disk-cache';
import { diskSource } from '../../src/sources/local/disk';
import { openNodeBytes } from '../../src/sources/local/open-node-bytes';
import type { OpenBytes, Source } from '../../src/sources/source';

const { signal } = new AbortController();
const MAX_TAGS_OF_A_KIND = 4;

interface Opening {
  cache?: string;
  cacheBytes?: number;
  budget?: number;
  filter?: LoadFilter;
  source?: Source;
  /** Hides the logdir's index, for the answers to compare with. */
  isFresh?: boolean;
}

/** A served logdir, as a page would use it. Even the smallest is cached. */
export async function opened(
  dir: string,
  { cache, cacheBytes = 1e9, budget, filter = {}, source = diskSource(dir), isFresh }: Opening = {},
) {
  const notices: string[] = [];
  const reads: string[] = [];
  const read = { eventBytes: 0 };
  const openBytes: OpenBytes = async (location, range, signal) => {
    const stream = await openNodeBytes(location, range, signal);
    const name = 'path' in location ? location.path : 'url' in location ? location.url : '';
    reads.push(name);
    async function* counted() {
      for await (const chunk of stream.chunks) {
        if (name.includes('tfevents')) read.eventBytes += chunk.length;
        yield chunk;
      }
    }
    return { ...stream, chunks: counted() };
  };
  const service = new EngineService({
    pool: new ParserPool([inThreadParser(openBytes)]),
    openBytes,
    maxMemoryBytes: budget,
    hasOneClient: false,
    onNotice: (text) => notices.push(text),
    snapshotTemplate: async () => '',
  });
  const storage: Storage | undefined = cache
    ? { ...storageIn(new DiskCache(cache, cacheBytes), dir), minBytes: 0 }
    : undefined;
  const hidden: Source = {
    ...source,
    list: (signal, watcher) => source.list(signal, { ...watcher, onIndex: undefined }),
  };
  service.mounts.add('logs', { source: () => (isFresh ? hidden : source), options: { storage } });
  const scope = { logdirs: [{ key: 'logs', place: 0 }], filter, ranksFromTags: false };

  async function poll() {
    let changes;
    do {
      const args = {
        cursor: changes && { ...changes.cursor, stamps: {} },
        grouping: { by: 'ranks' as const },
        isLive: false,
        isPageHidden: false,
        looksAt: changes ? undefined : ('all' as const),
      };
      changes = await service.ask('changes', { scope, args }, signal);
    } while (changes.nextPollMs !== undefined);
    return changes;
  }
  /** A query that meets a lost segment is refused, and a page then polls and asks again. */
  async function ask(name, args) {
    try {
      return await service.ask(name, { scope, args }, signal);
    } catch (error) {
      if (error.refusal?.kind !== 'outdated') throw error;
      await poll();
      return ask(name, args);
    }
  }
  async function table(shape: 'long' | 'wide', latestOnly: boolean) {
    const hash = createHash('sha1');
    for await (const chunk of await service.download(
      'table',
      { scope, args: { format: 'csv', shape, latestOnly } },
      signal,
    ))
      hash.update(chunk);
    return hash.digest('hex');
  }
  async function close() {
    await service.engine.saveCache('last');
    service.engine.close();
  }
  const first = await poll();
  return { service, first, notices, reads, read, poll, ask, table, close };
}

type Opened = Awaited<ReturnType<typeof opened>>;

/** Everything that a page can learn of a logdir, by every kind of query. */
export async function answersOf(logs: Opened) {
  const { catalog, findings, logdirs, witnesses } = await logs.poll();
  const { runs: entries, tags } = catalog as Catalog;
  const runs = entries.map(({ id }) => id);
  const tagsOf = (kind: string) =>
    tags
      .filter((tag) => tag.kind === kind)
      .map(({ name }) => name)
      .slice(0, MAX_TAGS_OF_A_KIND);
  const scalars = tagsOf('scalar');
  const answers: Record<string, unknown> = {
    catalog,
    findings,
    witnesses: witnesses.length,
    points: logdirs[0].scalarPoints,
    failure: logdirs[0].failure,
  };
  const note = async (name: string, args: object | null) => {
    const reply = await logs.ask(name, args);
    return (answers[`${name} ${JSON.stringify(args)}`] = reply?.key ? { ...reply, key: '' } : reply);
  };

  const looks = [
    { x: 'step', comparison: { mode: 'overlay' } },
    { x: 'elapsed', comparison: { mode: 'band', center: 'median', spread: 'min-max', drawnOver: [] } },
    { x: 'relative', comparison: { mode: 'heatmap' } },
    { x: `tag:${scalars[0]}`, comparison: { mode: 'difference', operation: 'minus' } },
  ];
  for (const [at, tag] of scalars.entries()) {
    const series = [{ tag }, { formula: `"${tag}" - "${scalars[0]}"` }];
    for (const look of [looks[0], looks[1 + (at % 3)]]) {
      const data = {
        series,
        runs,
        groups: [{ id: 'all', runs }],
        smoothing: { kind: 'exponential', weight: at % 2 ? 0.5 : 0 },
        ...look,
      };
      await note('chart', {
        data,
        window: { ...WINDOW, widthPx: 40, heatmap: { rows: 8, showsValues: false, sort: 'rank' } },
      });
      await note('probe', { data, at: { x: 5, reach: [-1e18, 1e18] } });
    }
  }
  const columns = scalars.flatMap((tag) =>
    ['last', 'min', 'max', 'mean', 'median'].map((statistic) => ({ tag, statistic })),
  );
  await note('runSummaries', { runs, columns });
  await note('runSummaries', { runs, columns, steps: [2, 50] });

  const frame = { step: 3, nth: 0 };
  for (const tag of tagsOf('histogram'))
    for (const view of ['ridgeline', 'bands']) await note('histograms', { tag, runs, axisRuns: runs, view, frame });
  for (const tag of tagsOf('text'))
    await note('texts', { tag, runs, frame, isRaw: false, listsSteps: true, search: '' });
  for (const kind of ['image', 'audio', 'pr_curve']) {
    for (const tag of tagsOf(kind)) {
      await note('frames', { kind, tag, runs, around: [] });
      const [items] = await logs.ask('items', { kind, tag, runs, frames: [frame] });
      const bytesOf = async (handle) =>
        createHash('sha1')
          .update(await logs.service.media.read(handle))
          .digest('hex');
      answers[`${kind} ${tag}`] = await Promise.all(
        items.map(async (item) => ({ ...item, files: await Promise.all((item.files ?? []).map(bytesOf)) })),
      );
    }
  }
  answers.tables = [await logs.table('long', false), await logs.table('long', true), await logs.table('wide', false)];
  await note('fileRows', null);
  return answers;
}

export async function freshAnswersOf(dir: string, filter?: LoadFilter) {
  const logs = await opened(dir, { isFresh: true, filter });
  return answersOf(logs).finally(logs.close);
}
