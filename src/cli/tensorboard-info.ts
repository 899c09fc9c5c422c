import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { version } from '../../package.json';

// `%tensorboard` starts the program that TENSORBOARD_BINARY names, and waits for a file that tells it the port.

/** The launcher knows its server by this key: its own call, as Python's `json.dumps` spells it, in base64. */
function launchKeyOf(args: readonly string[], workingDirectory: string): string {
  const call = JSON.stringify({ arguments: args, configure_kwargs: {}, working_directory: workingDirectory });
  return btoa(call.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`));
}

/** The file lasts as long as the process. */
export function announceToLauncher(port: number, pathPrefix: string, logdir: string): void {
  const folder = path.join(tmpdir(), '.tensorboard-info');
  // All users of a machine share the folder.
  if (mkdirSync(folder, { recursive: true })) chmodSync(folder, 0o777);
  const file = path.join(folder, `pid-${process.pid}.info`);
  const info = {
    version,
    start_time: Math.floor(Date.now() / 1000),
    pid: process.pid,
    port,
    path_prefix: pathPrefix,
    logdir,
    db: '',
    cache_key: launchKeyOf(process.argv.slice(2), process.cwd()),
  };
  const remove = (): void => rmSync(file, { force: true });
  remove();
  writeFileSync(file, JSON.stringify(info), { flag: 'wx', mode: 0o600 });
  process.once('exit', remove);
}
