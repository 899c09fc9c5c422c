import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { TOOLS_DIR } from '../e2e/support/tools';
import { residentMb } from './figures';

const SERVER =
  process.env.RANKBOARD_PEER ?? path.join(TOOLS_DIR, 'lib/python3.12/site-packages/tensorboard_data_server/bin/server');
const LOSSLESS = ['--checksum', '--samples-per-plugin', 'scalars=all,images=all,histograms=all'];

export const hasPeer = existsSync(SERVER);

/** Times TensorBoard's Rust loader from its start to the end of its first load. */
export async function loadInPeer(dir: string, mode: 'default' | 'lossless'): Promise<{ ms: number; mb: number }> {
  const start = performance.now();
  const args = [
    '--logdir',
    dir,
    '--host',
    '127.0.0.1',
    '--port',
    '0',
    '--reload',
    'once',
    '-v',
    ...(mode === 'lossless' ? LOSSLESS : []),
  ];
  const server = spawn(SERVER, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(server, 'close');
  let printed = '';
  for await (const text of server.stderr.iterator({ destroyOnReturn: false })) {
    printed = printed.slice(-2000) + text;
    if (!printed.includes('Finished load cycle')) continue;
    const figures = { ms: performance.now() - start, mb: residentMb([server.pid]) };
    server.stderr.destroy();
    server.kill();
    await closed;
    return figures;
  }
  throw new Error(`TensorBoard's loader ended early:\n${printed}`);
}
