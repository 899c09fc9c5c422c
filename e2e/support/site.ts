import { randomInt } from 'node:crypto';
import type { Served } from './serve';

/** One address, at which servers come and go. */
export interface Site {
  /** Stops the server that is there, if any, and gives the URL that the next one prints. */
  start(...args: string[]): Promise<string>;
  /** As when its node goes down: with no goodbye. */
  stop(): Promise<void>;
}

/** Below those that the system hands out, so that nothing takes the port while no server has it. */
const PORTS = [20_000, 32_000] as const;

export function siteOf(serve: (...args: string[]) => Promise<Served>): Site {
  let server: Served | undefined;
  const stop = async () => server?.stop('SIGKILL');
  async function start(...args: string[]): Promise<string> {
    await stop();
    const port = server ? new URL(server.url).port : `${randomInt(...PORTS)}`;
    try {
      return (server = await serve(...args, '--port', port)).url;
    } catch (error) {
      if (server || !/is in use/.test(error.message)) throw error;
      return start(...args);
    }
  }
  return { start, stop };
}
