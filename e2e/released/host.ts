import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { json, ranged, type StandIn, startStandIn } from '../hosts/stand-in';
import { fixture } from '../support/corpus';

/** Stands for the host's origin in recorded data, since its port differs each time. */
export const RECORDED_ORIGIN = 'http://host.invalid';
export const TOKEN = 'dummy-token';

function manifestOf(dir: string): object {
  const files = readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.includes('tfevents'))
    .map((file) => ({ path: file.replaceAll(path.sep, '/'), size: statSync(path.join(dir, file)).size }));
  return { version: 1, files };
}

/** Hosts every fixture, as `/ranks/spike/`, and for the holder of the token, as `/private/ranks/spike/`. */
export function hostFixtures(): Promise<StandIn> {
  return startStandIn((asked) => {
    if (asked.path.startsWith('/private/') && asked.headers.authorization !== `Bearer ${TOKEN}`) return { status: 401 };
    const file = fixture(asked.path.replace(/^\/(private\/)?/, ''));
    if (path.basename(file) === 'rankboard.json') return json(manifestOf(path.dirname(file)));
    return ranged(asked, existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined);
  });
}
