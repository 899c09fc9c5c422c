import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { version } from '../../../package.json';
import type { Member } from '../../engine/collection';
import type { LogFile } from '../../engine/ingest/log-file';
import { columnsFrom } from '../../engine/storage/pin';
import type { ScalarColumns } from '../../format/columns/batch';
import { directoryOf } from '../../model/file-names';
import { groupBy } from '../../model/multimap';
import { compareText } from '../../model/natural-order';
import { sendText } from './replies';
import { pluginsListing } from './tensorboard-plugins';
import { descriptionAsHtml, pointsAsCsv, pointsAsJson, pythonText } from './tensorboard-text';

// The read-only routes that scripts ask TensorBoard for. As there, a run is a directory and a tag is as written:
// nothing is folded, joined or taken back.

export interface TensorBoardSite {
  /** The logdirs as they were given, without secrets. */
  location: string;
  windowTitle: string;
  /** Starts the loads, unless they are under way. */
  members(): Member[];
}

type RawRuns = Map<string, LogFile[]>;

const sendJson = (response: ServerResponse, reply: unknown): void =>
  sendText(response, 200, JSON.stringify(reply), 'application/json');

/** `path` is what follows `/data/`. */
export async function answerAsTensorBoard(
  response: ServerResponse,
  path: string,
  query: URLSearchParams,
  site: TensorBoardSite,
): Promise<void> {
  switch (path) {
    case 'environment':
      return sendJson(response, {
        version,
        data_location: site.location,
        window_title: site.windowTitle,
        experiment_name: '',
        experiment_description: '',
        creation_time: 0,
      });
    case 'logdir':
      return sendJson(response, { logdir: site.location });
    case 'runs':
      return sendJson(response, inOrderOfStart(await rawRunsOf(site.members())));
    case 'plugins_listing':
      return sendJson(response, pluginsListing(await upToDate(site.members())));
    case 'plugin/scalars/tags':
      return sendJson(response, scalarTagsOf(await rawRunsOf(site.members())));
    case 'plugin/scalars/scalars':
      return sendScalars(response, query, site);
    default:
      return sendText(response, 404, 'Not found: Rankboard answers TensorBoard’s routes for runs and scalars only.');
  }
}

/**
 * Waits until all that is written has been read, so that a script never gets a part. Its requests drive following, as a
 * page's polls do.
 */
async function upToDate(members: Member[]): Promise<Member[]> {
  await Promise.all(
    members.map(async ({ load: { logdir, follower } }) => {
      if (logdir.isLoading) await logdir.whenSynced();
      else if (follower.canFollow && follower.sinceLookMs >= 1000 * (logdir.source.pollSeconds ?? 0))
        await follower.look(true);
      // A limit stops a load, and a script could not tell the part from the whole.
      if (logdir.failure?.kind === 'limit') throw new Error(`${logdir.failure.cause} ${logdir.failure.cure}`);
    }),
  );
  return members;
}

async function rawRunsOf(members: Member[]): Promise<RawRuns> {
  const hasSeveralUnnamed = members.filter(({ load }) => !load.logdir.options.name).length > 1;
  const runs = (await upToDate(members)).flatMap(({ key, load: { logdir } }) => {
    const prefix = logdir.options.name ?? (hasSeveralUnnamed ? key : undefined);
    const files = [...logdir.files.values()].sort((a, b) => compareText(a.path, b.path));
    return [...groupBy(files, ({ path }) => directoryOf(path) || '.')].map(
      ([dir, own]) => [prefix === undefined ? dir : `${prefix}/${dir}`, own] as const,
    );
  });
  return new Map(runs);
}

function inOrderOfStart(runs: RawRuns): string[] {
  return [...runs]
    .map(([name, files]) => ({ name, start: Math.min(...files.map(({ contents }) => contents.firstWallTime)) }))
    .sort((a, b) => a.start - b.start || compareText(a.name, b.name))
    .map(({ name }) => name);
}

function scalarTagsOf(runs: RawRuns): object {
  const described = [...runs].map(([name, files]) => {
    const tags = files.flatMap(({ contents }) => [...contents.scalars.keys()]);
    const infoOf = (tag: string): object => {
      const description = files.map(({ contents }) => contents.descriptions.get(tag)).find(Boolean);
      return { displayName: '', description: descriptionAsHtml(description ?? '') };
    };
    return [name, Object.fromEntries(tags.map((tag) => [tag, infoOf(tag)]))] as const;
  });
  return Object.fromEntries(described.filter(([, tags]) => Object.keys(tags).length > 0));
}

async function sendScalars(response: ServerResponse, query: URLSearchParams, site: TensorBoardSite): Promise<void> {
  const [run, tag] = [query.get('run'), query.get('tag')];
  if (run === null || tag === null) {
    const given = `tag=${pythonText(tag)}, run=${pythonText(run)}`;
    return sendText(response, 400, `Invalid argument: Both run and tag must be specified: ${given}`);
  }
  const files = (await rawRunsOf(site.members())).get(run)?.filter(({ contents }) => contents.scalars.has(tag));
  if (!files?.length)
    return sendText(response, 404, `Not found: No scalar data for run=${pythonText(run)}, tag=${pythonText(tag)}`);
  const [type, encode] =
    query.get('format') === 'csv' ? ['text/csv; charset=utf-8', pointsAsCsv] : ['application/json', pointsAsJson];
  response.writeHead(200, { 'Content-Type': type, 'Cache-Control': 'no-store' });
  await pipeline(Readable.from(encode(pointsIn(files, tag))), response);
}

async function* pointsIn(files: LogFile[], tag: string): AsyncGenerator<ScalarColumns> {
  for (const file of files) {
    for (let done = 0, columns; (columns = await columnsFrom(file, tag, done)); done += columns.step.length)
      yield columns;
  }
}
