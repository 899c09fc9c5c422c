import { setTimeout as sleep } from 'node:timers/promises';
import { type Finding, isNote } from '../analysis/findings/finding';
import { FindingNews, silencesIn, watchedAfter } from '../analysis/jobs/watching';
import type { Engine } from '../engine/engine';
import { publicFinding } from '../engine/findings/report';
import { FindingsWatch } from '../engine/findings/watch';
import type { Load } from '../engine/load';
import { storageIn } from '../runtime/node/cache-storage';
import { printable, UserError, warn } from '../runtime/node/terminal';
import { nodeSource } from '../sources/node-source';
import { cacheOf } from './cache';
import { type CheckOptions, mistakeIn } from './check-options';
import { filterOf } from './filters';
import { commandEngine, describeFailure } from './load';

const MAX_COMPANIONS = 2;

/**
 * A finding as one line. If it blames no rank, the tags that moved at the same step are added, as the only hint of a
 * cause.
 */
export function lineOf({ kind, ranks, message, moved }: Finding): string {
  const companions = ranks.length === 0 ? moved.slice(0, MAX_COMPANIONS).map((each) => each.message) : [];
  return [...(isNote(kind) ? ['Note:'] : []), `[${kind}]`, message, ...companions].join(' ');
}

/** Follows the logdir until a signal comes, and prints each finding once. The first sets the exit status. */
export async function watchLogdir(logdir: string, options: CheckOptions): Promise<void> {
  const [filter, source] = [filterOf(options), nodeSource(logdir)];
  const engine = commandEngine(options.maxMemory, true);
  const controller = new AbortController();
  const stop = (): void => {
    controller.abort();
    engine.cancel();
  };
  process.once('SIGINT', stop).once('SIGTERM', stop);
  try {
    const { load, loaded } = engine.open(source, { filter, storage: storageIn(cacheOf(options), logdir) });
    await loaded;
    for await (const finding of newFindings(engine, load, options, controller.signal)) {
      // Whatever comes on standard output is for a script to act on.
      if (isNote(finding.kind)) warn(lineOf(finding));
      else if (options.kinds?.includes(finding.kind) ?? true) {
        process.exitCode = 1;
        console.log(options.json ? JSON.stringify(publicFinding(finding)) : printable(lineOf(finding)));
      }
    }
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  } finally {
    await engine.saveCache('last');
    engine.close();
  }
}

async function* newFindings(
  engine: Engine,
  { follower, logdir }: Load,
  options: CheckOptions,
  signal: AbortSignal,
): AsyncGenerator<Finding> {
  const { groupBy = { by: 'ranks' }, silence } = options;
  const news = new FindingNews();
  const watch = new FindingsWatch(engine.all, groupBy, signal);
  let watched: string[] | undefined;
  let lastWarning: string | undefined;
  for (;;) {
    signal.throwIfAborted();
    const [{ failure, name }] = engine.status();
    const trouble = failure && describeFailure(failure);
    if (!follower.canFollow)
      throw new UserError(trouble ?? `“${name}” cannot grow, so there is nothing to follow. Leave out --watch.`);
    // A job may not have begun, and a host may come back.
    const warning = trouble ?? mistakeIn(options, engine.dataset.catalog);
    if (warning && warning !== lastWarning) warn(`${warning} Still watching.`);
    lastWarning = warning;

    await watch.update();
    const jobs = watch.jobs(silence);
    if (jobs && jobs.length > 0) {
      // At the start, the latest job is watched even if it has already fallen silent.
      const latest = jobs.reduce((a, b) => (b.lastWallTime > a.lastWallTime ? b : a));
      watched = watchedAfter(watched ?? (latest.state === 'silent' ? [latest.id] : []), jobs, () => true);
    }
    yield* news.take([...(watch.findings ?? []), ...silencesIn(jobs ?? [], watched ?? [])]);

    await sleep(Math.max(0, Math.min(follower.waitMs(false), watch.waitMs)), undefined, { signal });
    if (follower.waitMs(false) <= 0) await follower.look(false);
    await logdir.whenSynced();
  }
}
