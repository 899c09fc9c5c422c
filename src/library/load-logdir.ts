import { Engine } from '../engine/engine';
import { pointsOf, runsAsUnfiltered, tagPatternToLoad } from '../engine/export/selection';
import { publicFinding, publicJobs, type Report, reportOn } from '../engine/findings/report';
import type { LogdirOptions } from '../engine/ingest/logdir';
import { joinArrays } from '../model/columns';
import { compareNatural } from '../model/natural-order';
import { type Run, tagsOf } from '../model/run';
import type { RunFinding } from '../protocol/changes';
import { type Source, SourceError } from '../sources/source';
import { type CompiledFilter, compileFilter } from './name-filter';
import { type Platform, sourceOf } from './platform';
import { unreadableFile, unreadStretch } from './problems';
import type { Finding, LoadedLogdir, LoadedRun, LoadOptions, LogdirInput } from './types';

export async function loadLogdirOn(
  platform: Platform,
  input: LogdirInput,
  options: LoadOptions = {},
): Promise<LoadedLogdir> {
  const [runFilter, tagFilter] = [compileFilter('runs', options.runs), compileFilter('tags', options.tags)];
  const { signal, maxMemoryBytes } = options;
  signal?.throwIfAborted();
  const source = sourceOf(platform, input);
  const pool = platform.pool();
  const engine = new Engine({ pool, openBytes: platform.openBytes, maxMemoryBytes });
  const filter = { runs: runFilter.pattern, tags: tagPatternToLoad(tagFilter.pattern) };
  await loadInto(engine, source, { filter }, signal).finally(() => pool.close());
  const [{ failure }] = engine.status();
  if (failure) throw new SourceError(failure);

  const runs = runsAsUnfiltered(engine).filter(({ name }) => runFilter.test(name));
  let report: Promise<Report> | undefined;
  const reported = (): Promise<Report> => (report ??= reportOn(engine.dataset));
  const names = new Set(runs.map(({ name }) => name));
  return {
    runs: runs.map((run) => loadedRun(run, tagFilter)),
    problems: engine
      .fileRows()
      .flatMap(({ path, problems, failure: ofFile }) => [
        ...problems.map((problem) => unreadStretch(path, problem)),
        ...(ofFile ? [unreadableFile(path, engine.logdirs[0].files.get(path)?.bytesRead ?? 0, ofFile)] : []),
      ]),
    findings: async () => findingsOn((await reported()).findings, runs, tagFilter),
    notes: async () => findingsOn((await reported()).notes, runs, tagFilter),
    jobs: async () =>
      publicJobs((await reported()).jobs, engine.dataset.catalog).filter((job) =>
        job.runs.some((run) => names.has(run)),
      ),
  };
}

/** Rejects only if `signal` aborts. */
export async function loadInto(
  engine: Engine,
  source: Source,
  options: LogdirOptions,
  signal?: AbortSignal,
): Promise<void> {
  signal?.throwIfAborted();
  const cancel = (): void => engine.cancel();
  signal?.addEventListener('abort', cancel);
  await engine.open(source, options).loaded;
  signal?.removeEventListener('abort', cancel);
  signal?.throwIfAborted();
}

function loadedRun(run: Run, tagFilter: CompiledFilter): LoadedRun {
  return {
    name: run.name,
    rank: run.rank ?? null,
    group: run.group?.name ?? null,
    tags: tagsOf(run, 'scalar').filter(tagFilter.test).sort(compareNatural),
    scalars(tag, { latest = false } = {}) {
      const pieces = tagFilter.test(tag) ? pointsOf(run, tag, latest) : [];
      // The empty array makes each column a copy, and of doubles: the loader shares its own between series.
      const [step, wallTime, value] = (['step', 'wallTime', 'value'] as const).map(
        (column) => joinArrays([new Float64Array(), ...pieces.map((piece) => piece[column])]) as Float64Array,
      );
      return { step, wallTime, value };
    },
  };
}

/** The loader may take in more runs and tags than the filters name. Findings that are only about those are left out. */
function findingsOn(found: readonly RunFinding[], runs: readonly Run[], tagFilter: CompiledFilter): Finding[] {
  const ids = new Set(runs.map(({ id }) => id));
  const groups = new Set(runs.map(({ name, group }) => group?.name ?? name));
  return found
    .filter(({ runs: blamed, group }) => (blamed.length > 0 ? blamed.some((id) => ids.has(id)) : groups.has(group)))
    .filter(({ tags }) => tags.length === 0 || tags.some(tagFilter.test))
    .map((finding) => structuredClone(publicFinding(finding)));
}
