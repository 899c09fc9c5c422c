import type { ChildProcess } from 'node:child_process';

/** The first loopback URL that a server prints. Rejects, with all that it printed, if it ends first. */
export function printedUrl(server: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    let printed = '';
    const hear = (text) => {
      printed += text;
      const url = /(http:\/\/(?:127\.0\.0\.1|localhost):\d+\S*)\s/.exec(printed)?.[1];
      if (url) resolve(url);
    };
    server.stdout?.on('data', hear);
    server.stderr?.on('data', hear);
    server.on('error', reject).on('close', () => reject(new Error(`It ended without printing a URL:\n${printed}`)));
  });
}
