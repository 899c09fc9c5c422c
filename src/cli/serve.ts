import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { LoadFilter } from '../model/load-filter';
import { UserError, warn } from '../runtime/node/terminal';
import { type NamedLogdir, startServer, USUAL_PORT } from '../runtime/server/start-server';
import { decodePath, encodeSegment, hasScheme, parseUrl } from '../sources/address';
import { addCacheOptions, cacheOf, type CacheOptions } from './cache';
import { addFilterOptions, filterOf } from './filters';
import { maxMemoryOption } from './load';
import { pageDirectory } from './page-files';

/** The flags that TensorBoard has keep its spelling. */
interface ServeOptions extends LoadFilter, CacheOptions {
  logdir?: string[];
  logdir_spec?: NamedLogdir[];
  port?: number | 'default';
  host: string;
  bind_all?: boolean;
  path_prefix?: string;
  reload_interval: number;
  allowHost?: string[];
  cors?: string[];
  token?: boolean;
  threads?: number;
  maxMemory?: number;
}

/** TensorBoard flags that job scripts often hold, and that have nothing to change here. */
const NEEDLESS_FLAGS = ['load_fast', 'samples_per_plugin', 'reload_multifile'];

/** A login node has many cores, and they are everyone's. */
const USUAL_THREADS = 4;
const MAX_THREADS = 64;

const EXAMPLES = `
Examples:
  rankboard runs/heat
  rankboard --logdir_spec before:runs/a,after:runs/b --port 8080
  ssh -L 6006:localhost:6006 cluster rankboard runs/heat`;

export function addServeCommand(program: Command): void {
  const command = program
    .command('serve', { isDefault: true })
    .description('serve the page and the logdirs, and print the URL to open (the default command)')
    .argument('[logdir...]', 'a directory, file, archive or URL; a directory may not exist yet')
    .option('--logdir <logdir>', 'the same as the argument', repeated(String))
    .option('--logdir_spec <spec>', 'named logdirs, as name:path,name:path', parseLogdirSpec)
    .option('--port <port>', `0 takes any free port (default: ${USUAL_PORT}, or the next free)`, parsePort)
    .option('--host <host>', 'the address to listen on; off loopback, a token is required', '127.0.0.1')
    .addOption(new Option('--bind_all', 'listen on every address, and require a token').conflicts('host'))
    .option('--path_prefix <path>', 'serve below this path, for a proxy that passes it on', parsePathPrefix)
    .option(
      '--reload_interval <seconds>',
      'how often to look for new data while a page is open; 0 is never',
      parseSeconds,
      5,
    )
    .option('--token', 'require a token on loopback too, as on a machine that others log in to')
    .option(
      '--threads <count>',
      `threads that parse the logs (default: one per core, at most ${USUAL_THREADS})`,
      parseThreads,
    )
    .addOption(maxMemoryOption())
    .option('--allow-host <name>', "also answer to this host name, such as a proxy's", repeated(String))
    .option('--cors <origin>', 'let pages of this origin read the logs; * is any', repeated(parseOrigin));
  for (const flag of NEEDLESS_FLAGS) command.addOption(new Option(`--${flag} [value]`).hideHelp());
  addFilterOptions(addCacheOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((logdirs: string[], options: ServeOptions) => {
      // A mistyped command would otherwise be waited for as a logdir.
      if (program.args[0] !== 'serve' && logdirs.length > 1 && !hasScheme(logdirs[0]) && !existsSync(logdirs[0])) {
        throw new UserError(`${logdirs[0]} is neither a command nor a logdir. See "rankboard --help".`);
      }
      return serve(logdirs, options);
    });
}

async function serve(given: string[], options: ServeOptions): Promise<void> {
  const unnamed = [...given, ...(options.logdir ?? [])].map((logdir) => ({ logdir }));
  if (unnamed.some(({ logdir }) => logdir.trim() === '')) throw new UserError('LOGDIR is empty. Is a variable unset?');
  if (options.host === '') throw new UserError('--host is empty. Give an address, or --bind_all.');
  for (const flag of NEEDLESS_FLAGS)
    if (flag in options) warn(`--${flag} is not needed: every point of every file is read.`);
  const { url, close } = await startServer({
    logdirs: [...unnamed, ...(options.logdir_spec ?? [])],
    filter: filterOf(options),
    pageDirectory: pageDirectory(),
    host: options.bind_all ? undefined : options.host,
    port: options.port === 'default' ? undefined : options.port,
    pathPrefix: options.path_prefix ?? '',
    pollSeconds: options.reload_interval,
    hostNames: options.allowHost ?? [],
    corsOrigins: options.cors ?? [],
    wantsToken: options.token ?? false,
    threads: options.threads ?? Math.min(USUAL_THREADS, availableParallelism()),
    maxMemoryBytes: options.maxMemory,
    cache: cacheOf(options),
  });
  const stop = (): void => void close().then(() => process.exit());
  process.once('SIGINT', stop).once('SIGTERM', stop);
  console.log(url);
  if (process.stderr.isTTY) warn('Open that URL in a browser. Press Ctrl+C to stop.');
}

function repeated(parse: (text: string) => string): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

/** As in TensorBoard, a colon does not end a name if it belongs to a URL, a drive or a path. */
export function parseLogdirSpec(spec: string): NamedLogdir[] {
  const items = spec.split(',').filter((item) => item.trim() !== '');
  if (items.length === 0) throw new InvalidArgumentError('Give it as name:path,name:path.');
  return items.map((item) => {
    const [, name, logdir] = /^(?![a-z]:\\|[/~]|\.\.?\/)([^:]+):(?!\/\/)(.*)$/is.exec(item) ?? [];
    if (logdir === '') throw new InvalidArgumentError(`“${name}” has no path.`);
    return name ? { name, logdir } : { logdir: item };
  });
}

function parsePort(text: string): number | 'default' {
  if (text === 'default') return text;
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

function parseThreads(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_THREADS)
    throw new InvalidArgumentError(`Give a number from 1 to ${MAX_THREADS}.`);
  return Number(text);
}

function parseSeconds(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) > 86_400)
    throw new InvalidArgumentError('Give seconds, from 0 to 86400.');
  return Number(text);
}

function parsePathPrefix(text: string): string {
  const segments = text.split('/').filter(Boolean).map(decodePath);
  if (segments.some((segment) => /^\.\.?$/.test(segment)))
    throw new InvalidArgumentError('Give a path such as /board.');
  return segments.map((segment) => `/${encodeSegment(segment)}`).join('');
}

function parseOrigin(text: string): string {
  const origin = text === '*' ? text : parseUrl(text)?.origin;
  if (!origin || origin === 'null') throw new InvalidArgumentError('Give an origin such as https://example.org, or *.');
  return origin;
}
