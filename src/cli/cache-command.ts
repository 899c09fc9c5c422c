import { type Command, Option } from 'commander';
import { formatClock, plural } from '../analysis/format-number';
import { formatBytes } from '../format/bytes';
import { printable, UserError } from '../runtime/node/terminal';
import { addPlaceOptions, cacheAt, type CacheOptions } from './cache';

export function addCacheCommand(program: Command): void {
  addPlaceOptions(program.command('cache'))
    .description('show what the cache of parsed logs holds, or clear it')
    .option('--clear', 'remove all of it; the logs themselves are not touched')
    .addOption(new Option('--json', 'print it as JSON').conflicts('clear'))
    .action(async (options: CacheOptions & { clear?: boolean; json?: boolean }) => {
      const cache = cacheAt(options);
      const { directory, maxBytes } = cache;
      const entries = await cache.entries();
      const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
      const what = `${formatBytes(bytes)} for ${plural(entries.length, 'logdir')}`;
      if (options.clear) {
        for (const entry of entries) await cache.remove(entry);
        const left = (await cache.entries()).reduce((sum, entry) => sum + entry.bytes, 0);
        if (left > 0)
          throw new UserError(
            `${formatBytes(left)} is left in ${directory}. Check its permissions, and whether a server is writing there.`,
          );
        return console.log(printable(`Removed ${what} from ${directory}.`));
      }
      const logdirs = entries.map(({ logdir, bytes, usedAtMs }) => ({ logdir, bytes, usedAtMs }));
      if (options.json) return console.log(JSON.stringify({ directory, bytes, maxBytes, logdirs }, null, 1));
      const lines = logdirs.map(
        (each) => `${formatBytes(each.bytes).padStart(9)}  ${formatClock(each.usedAtMs / 1000)}  ${each.logdir}`,
      );
      console.log(printable([`${directory} holds ${what}, of at most ${formatBytes(maxBytes)}.`, ...lines].join('\n')));
    });
}
