import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { UserError } from '../node/terminal';

export const USUAL_PORT = 6006;
const PORTS_TO_TRY = 100;

/** With no `port`, takes the first free one from the usual. With no `host`, listens on every address. */
export async function listen(server: Server, host: string | undefined, port: number | undefined): Promise<AddressInfo> {
  for (let tried = port ?? USUAL_PORT; ; tried++) {
    try {
      await once(server.listen({ host, port: tried }), 'listening');
      return server.address() as AddressInfo;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EADDRINUSE' && port === undefined && tried < USUAL_PORT + PORTS_TO_TRY) continue;
      if (code === 'EADDRINUSE')
        throw new UserError(`Port ${tried} is in use. Give another, or --port 0 for any free one.`);
      if (code === 'EACCES') throw new UserError(`You may not listen on port ${tried}. Give one above 1023.`);
      throw new UserError(
        `Could not listen on ${host ?? 'every address'} (${code}). Give --host an address of this machine.`,
      );
    }
  }
}
