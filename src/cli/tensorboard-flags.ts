import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError, warn } from '../runtime/node/terminal';
import type { NamedLogdir } from '../runtime/server/start-server';
import { localPath } from '../sources/node-source';

// Job scripts written for TensorBoard 2.20 start Rankboard as they are.

const READS_ALL = 'every point of every file is read';
const ONE_LOADER = 'Rankboard has one way to read logs';
const NO_DATABASE = 'Rankboard reads event files, and no database or data server';
const NO_LOG = 'Rankboard writes only warnings, to standard error';

/** The flags that have nothing to change here, as Commander declares them, each with the reason. */
const NEEDLESS_FLAGS = Object.entries({
  '--load_fast [value]': READS_ALL,
  '--samples_per_plugin [value]': READS_ALL,
  '--reload_multifile [value]': READS_ALL,
  '--reload_multifile_inactive_secs <seconds>': READS_ALL,
  '--purge_orphaned_data <bool>': 'what a restart took back is kept, and drawn faintly',
  '--detect_file_replacement <bool>': 'a replaced file is always noticed',
  '--reuse_port <bool>': 'Rankboard listens on a port of its own, and --port 0 takes any free one',
  '--reload_task <type>': ONE_LOADER,
  '--generic_data <type>': ONE_LOADER,
  '--extra_data_server_flags <flags>': ONE_LOADER,
  '--db <uri>': NO_DATABASE,
  '--db_import': NO_DATABASE,
  '--grpc_creds_type <type>': NO_DATABASE,
  '--grpc_data_provider <address>': NO_DATABASE,
  '-v, --verbosity <level>': NO_LOG,
  '--stderrthreshold <level>': NO_LOG,
  '--logger_levels <levels>': NO_LOG,
  '--log_dir <dir>': `${NO_LOG}. For the logs to show, use --logdir`,
  ...Object.fromEntries(
    ['logtostderr', 'alsologtostderr', 'showprefixforinfo'].flatMap((name) => [
      [`--${name} [bool]`, NO_LOG],
      [`--no${name}`, NO_LOG],
    ]),
  ),
});

/** The flags that ask for something other than a server. */
export interface TensorBoardOptions {
  inspect?: boolean;
  event_file?: string;
  tag?: string;
  version_tb?: boolean;
  helpfull?: boolean;
}

export function addTensorBoardFlags(command: Command): Command {
  const others = ['--inspect', '--event_file <path>', '--tag <tag>', '--version_tb', '--helpfull'];
  for (const flags of [...others, ...NEEDLESS_FLAGS.map(([flags]) => flags)])
    command.addOption(new Option(flags).hideHelp());
  return command;
}

export function warnOfNeedlessFlags(options: object): void {
  for (const [flags, reason] of NEEDLESS_FLAGS) {
    const name = new Option(flags).name();
    if (name in options) warn(`--${name} is not needed: ${reason}.`);
  }
}

/** The arguments of the `inspect` command that does what `tensorboard --inspect` does. */
export async function inspectArgsOf(logdirs: string[], { event_file, tag }: TensorBoardOptions): Promise<string[]> {
  const [logdir, ...more] = event_file ? [...logdirs, event_file] : logdirs;
  if (logdir === undefined || more.length > 0) throw new UserError('--inspect takes one --logdir or --event_file.');
  const { escapePattern } = await import('../model/pattern');
  return ['inspect', ...(tag ? ['--tags', `^${escapePattern(tag)}$`] : []), '--', logdir];
}

/** As in TensorBoard, a colon does not end a name if it belongs to a URL, a drive or a path. */
function namedLogdirOf(item: string): NamedLogdir {
  const [, name, logdir] = /^(?![a-z]:\\|[/~]|\.\.?\/)([^:]+):(?!\/\/)(.*)$/is.exec(item) ?? [];
  return name ? { name, logdir } : { logdir: item };
}

export function parseLogdirSpec(spec: string): NamedLogdir[] {
  const logdirs = spec
    .split(',')
    .filter((item) => item.trim() !== '')
    .map(namedLogdirOf);
  if (logdirs.length === 0) throw new InvalidArgumentError('Give it as name:path,name:path.');
  const empty = logdirs.find(({ logdir }) => logdir === '');
  if (empty) throw new InvalidArgumentError(`“${empty.name}” has no path.`);
  return logdirs;
}

/** TensorBoard 1 took a list for `--logdir`. It would be waited for as one folder, for ever. */
export function refuseList(logdir: string): void {
  const onDisk = localPath(logdir);
  if (onDisk === undefined || existsSync(onDisk)) return;
  const items = logdir.split(',').map(namedLogdirOf);
  // A folder that a job has yet to make may hold these signs too, as in `lr=0.1,bs=32/10:30`.
  const areNamed = items.length > 1 && items.every(({ name }) => name && !/[/=]/.test(name));
  if (areNamed || items.every(({ logdir }) => existsSync(localPath(logdir) ?? '')))
    throw new UserError(`${logdir} is no folder. For several logdirs, or names, use --logdir_spec ${logdir}`);
}
