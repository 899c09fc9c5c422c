import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { LoadFilter } from '../model/load-filter';
import { UserError, warn } from '../runtime/node/terminal';
import { locationOf, type NamedLogdir, startServer, USUAL_PORT } from '../runtime/server/start-server';
import { decodePath, encodeSegment, hasScheme, parseUrl } from '../sources/address';
import { addCacheOptions, cacheOf, type CacheOptions } from './cache';
import { addFilterOptions, filterOf } from './filters';
import { maxMemoryOption } from './load';
import { pageDirectory } from './page-files';
import {
  addTensorBoardFlags,
  inspectArgsOf,
  parseLogdirSpec,
  refuseList,
  type TensorBoardOptions,
  warnOfNeedlessFlags,
} from './tensorboard-flags';
import { announceToLauncher } from './tensorboard-info';

/** The flags that TensorBoard has keep its spelling. */
interface ServeOptions extends LoadFilter, CacheOptions, TensorBoardOptions {
  logdir?: string[];
  logdir_spec?: NamedLogdir[];
  port?: number | 'default';
  host: string;
  bind_all?: boolean;
  path_prefix?: string;
  window_title?: string;
  max_reload_threads?: number;
  reload_interval: number;
  allowHost?: string[];
  cors?: string[];
  token?: boolean;
  threads?: number;
  maxMemory?: number;
}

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
    .option('--window_title <text>', 'the title of the browser’s tab')
    .addOption(new Option('--max_reload_threads <count>').argParser(parseReloadThreads).hideHelp())
    .option('--token', 'require a token on loopback too, as on a machine that others log in to')
    .option(
      '--threads <count>',
      `threads that parse the logs (default: one per core, at most ${USUAL_THREADS})`,
      parseThreads,
    )
    .addOption(maxMemoryOption())
    .option(
      '--allow-host <name>',
      "also answer to this host name, such as a proxy's; with --token, * is any",
      repeated(String),
    )
    .option('--cors <origin>', 'let pages of this origin read the logs; * is any', repeated(parseOrigin));
  addFilterOptions(addCacheOptions(addTensorBoardFlags(command)))
    .addHelpText('after', EXAMPLES)
    .action(async (logdirs: string[], options: ServeOptions) => {
      if (options.helpfull) return command.outputHelp();
      if (options.version_tb) return console.log(program.version());
      const given = [...logdirs, ...(options.logdir ?? [])];
      if (options.inspect)
        return void (await program.parseAsync(await inspectArgsOf(given, options), { from: 'user' }));
      // A mistyped command would otherwise be waited for as a logdir.
      if (program.args[0] !== 'serve' && logdirs.length > 1 && !hasScheme(logdirs[0]) && !existsSync(logdirs[0])) {
        throw new UserError(`${logdirs[0]} is neither a command nor a logdir. See "rankboard --help".`);
      }
      return serve(given, options);
    });
}

async function serve(given: string[], options: ServeOptions): Promise<void> {
  if (given.some((logdir) => logdir.trim() === '')) throw new UserError('LOGDIR is empty. Is a variable unset?');
  if (options.host === '') throw new UserError('--host is empty. Give an address, or --bind_all.');
  given.forEach(refuseList);
  warnOfNeedlessFlags(options);
  const logdirs = [...given.map((logdir) => ({ logdir })), ...(options.logdir_spec ?? [])];
  const { url, port, close } = await startServer({
    logdirs,
    windowTitle: options.window_title,
    filter: filterOf(options),
    pageDirectory: pageDirectory(),
    host: options.bind_all ? undefined : options.host,
    port: options.port === 'default' ? undefined : options.port,
    pathPrefix: options.path_prefix ?? '',
    pollSeconds: options.reload_interval,
    hostNames: options.allowHost ?? [],
    corsOrigins: options.cors ?? [],
    wantsToken: options.token ?? false,
    threads: options.threads ?? options.max_reload_threads ?? Math.min(USUAL_THREADS, availableParallelism()),
    maxMemoryBytes: options.maxMemory,
    cache: cacheOf(options),
  });
  const stop = (): void => void close().then(() => process.exit());
  process.once('SIGINT', stop).once('SIGTERM', stop);
  if (process.env.TENSORBOARD_BINARY) announceToLauncher(port, options.path_prefix ?? '', locationOf(logdirs));
  console.log(url);
  if (process.stderr.isTTY) warn('Open that URL in a browser. Press Ctrl+C to stop.');
}

function repeated(parse: (text: string) => string): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => [...earlier, parse(text)];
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

/** TensorBoard takes any number as an upper bound. */
function parseReloadThreads(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Math.max(1, Math.min(Number(text), availableParallelism(), MAX_THREADS));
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
