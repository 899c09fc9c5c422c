import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '../support/tools';

export interface RunningHost {
  /** The origin, with no last slash. */
  url: string;
  stop(): Promise<void>;
}

/** Undefined where a program is not installed: pass it to `lacks`. */
export const PROGRAMS = {
  nginx: findProgram('nginx'),
  apache: findProgram('apache2'),
  caddy: findProgram('caddy'),
  python: findProgram('python3', 'python'),
  minio: findProgram('minio'),
};

interface Launch {
  args: string[];
  /** Written into the program's own scratch folder, which is also its working directory. */
  files?: Record<string, string>;
  env?: Record<string, string>;
  readyPath?: string;
}

/** Starts a server on a free loopback port, and waits until it answers. */
export async function launch(
  name: keyof typeof PROGRAMS,
  plan: (port: number, scratch: string) => Launch,
): Promise<RunningHost> {
  const port = await freePort();
  const scratch = mkdtempSync(path.join(tmpdir(), `rankboard-${name}-`));
  const { args, files = {}, env, readyPath = '/' } = plan(port, scratch);
  for (const [file, text] of Object.entries(files)) writeFileSync(path.join(scratch, file), text);
  // Apache signals its whole process group when it stops, so each server gets its own.
  const child = spawn(PROGRAMS[name] ?? name, args, {
    cwd: scratch,
    env: { PATH: process.env.PATH, HOME: scratch, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  });
  let log = '';
  child.stderr.on('data', (text) => (log = (log + text).slice(-4000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill();
    await exited;
    rmSync(scratch, { recursive: true, force: true });
  };
  const url = `http://127.0.0.1:${port}`;
  for (let tries = 0; tries < 1200 && child.exitCode === null; tries++) {
    const status = await fetch(url + readyPath, { method: 'HEAD' }).then(
      (reply) => reply.status,
      () => 503,
    );
    if (status < 500) return { url, stop };
    await sleep(50);
  }
  await stop();
  throw new Error(`${name} did not start:\n${log}`);
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export function startNginx(root: string, { format = 'html' as 'html' | 'json' | 'none' } = {}): Promise<RunningHost> {
  return launchNginx(`
    root "${root}";
    ${format === 'none' ? '' : `autoindex on; autoindex_format ${format};`}
    add_header Access-Control-Allow-Origin $cors always;`);
}

/** As anyone would write it: the sub-path is stripped, and all else is left to nginx's defaults. */
export function proxyByNginx(subPath: string, origin: string): Promise<RunningHost> {
  return launchNginx(`location ${subPath}/ { proxy_pass ${origin}/; }`);
}

export function launchNginx(site: string): Promise<RunningHost> {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${use};`);
  return launch('nginx', (port, scratch) => {
    // Started by root, its workers run as another user, and keep large bodies in here.
    chmodSync(scratch, 0o755);
    return {
      args: ['-p', scratch, '-c', 'nginx.conf', '-e', 'stderr'],
      files: {
        'nginx.conf': `daemon off; pid nginx.pid; error_log stderr; events {}
          http {
            access_log off; default_type application/octet-stream; ${temporary.join(' ')}
            types { text/html html; text/css css; text/javascript js; image/svg+xml svg; }
            map $status $cors { volatile; 416 ""; default "*"; }
            server { listen 127.0.0.1:${port}; ${site} }
          }`,
      },
    };
  });
}

export function startApache(root: string): Promise<RunningHost> {
  return launchApache(root, 'Header always set Access-Control-Allow-Origin *');
}

export function launchApache(root: string, site: string): Promise<RunningHost> {
  const forPasswords = ['auth_basic', 'authn_core', 'authn_file', 'authz_user'];
  const modules = ['mpm_event', 'authz_core', 'autoindex', 'dir', 'mime', 'headers', 'alias', ...forPasswords];
  return launch('apache', (port, scratch) => ({
    args: ['-f', path.join(scratch, 'apache.conf'), '-DFOREGROUND'],
    files: {
      'apache.conf': [
        ...modules.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`),
        `ServerRoot "${scratch}"`,
        'ServerName 127.0.0.1',
        `Listen 127.0.0.1:${port}`,
        'PidFile apache.pid',
        'ErrorLog error.log',
        'User nobody',
        'Group nogroup',
        'TypesConfig /dev/null',
        `DocumentRoot "${root}"`,
        'Options Indexes FollowSymLinks',
        'IndexOptions FancyIndexing HTMLTable',
        site,
      ].join('\n'),
    },
  }));
}

export function startCaddy(root: string): Promise<RunningHost> {
  return launchCaddy(`
    root * "${root}"
    header Access-Control-Allow-Origin *
    file_server browse`);
}

export function proxyByCaddy(subPath: string, origin: string): Promise<RunningHost> {
  return launchCaddy(`
    handle_path ${subPath}/* {
      reverse_proxy ${origin}
    }`);
}

export function launchCaddy(site: string): Promise<RunningHost> {
  return launch('caddy', (port) => ({
    args: ['run', '--config', 'Caddyfile'],
    files: {
      Caddyfile: `{
        admin off
        auto_https off
      }
      http://127.0.0.1:${port} {
        bind 127.0.0.1
        ${site}
      }`,
    },
  }));
}

const PYTHON_WITH_CORS = `
import functools, http.server, sys

class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

handler = functools.partial(Handler, directory=sys.argv[2])
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), handler).serve_forever()
`;

/** It ignores `Range`, with or without CORS. */
export function startPython(root: string, { cors = true } = {}): Promise<RunningHost> {
  return launch('python', (port) => ({
    args: cors
      ? ['-c', PYTHON_WITH_CORS, `${port}`, root]
      : ['-m', 'http.server', `${port}`, '--bind', '127.0.0.1', '-d', root],
  }));
}
