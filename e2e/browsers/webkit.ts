import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { vi } from 'vitest';
import { freePort } from '../hosts/real-servers';
import { findProgram } from '../support/tools';
import type { Driver, Point } from './driver';

export const WEBKIT_DRIVER = findProgram('Xvfb') && findProgram('WebKitWebDriver');

/** WebKitGTK on a display of its own. Playwright drives only its own build of WebKit, so this speaks WebDriver. */
export async function launchWebKit(): Promise<Driver> {
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '1440x1000x24'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [display] = await once(xvfb.stdout, 'data');
  const port = await freePort();
  // Without a graphics card, drawing through OpenGL is several times slower.
  const drawing = { WEBKIT_DISABLE_COMPOSITING_MODE: '1', WEBKIT_SKIA_ENABLE_CPU_RENDERING: '1' };
  const env = { ...process.env, ...drawing, DISPLAY: `:${`${display}`.trim()}`, NO_AT_BRIDGE: '1' };
  const driver = spawn(WEBKIT_DRIVER, [`--port=${port}`, '--host=127.0.0.1'], { env, stdio: 'ignore' });
  let base = `http://127.0.0.1:${port}/session`;

  async function send(route: string, body?: object, method = body ? 'POST' : 'GET') {
    const reply = await fetch(base + route, { method, body: body && JSON.stringify(body) });
    const { value } = await reply.json();
    if (!reply.ok) throw new Error(`WebKit: ${route}: ${value.error}. ${value.message}`);
    return value;
  }
  const element = async (using: string, value: string) =>
    `/element/${Object.values(await send('/element', { using, value }))[0]}`;
  const point = (...actions: object[]) => send('/actions', { actions: [{ type: 'pointer', id: 'mouse', actions }] });
  const moveTo = ([x, y]: Point) => ({ type: 'pointerMove', x: Math.round(x), y: Math.round(y) });
  const end = (child: ChildProcess) => (child.kill(), once(child, 'close'));

  await vi.waitFor(() => fetch(new URL('/status', base)), { timeout: 30_000 });
  const options = { 'webkitgtk:browserOptions': { args: ['--automation'] }, timeouts: { implicit: 60_000 } };
  base += `/${(await send('', { capabilities: { alwaysMatch: options } })).sessionId}`;
  await send('/window/rect', { width: 1440, height: 1000 });

  return {
    goto: (url) => send('/url', { url }),
    evaluate: (work, arg = null) => send('/execute/sync', { script: `return (${work})(...arguments)`, args: [arg] }),
    click: async (xpath) => send(`${await element('xpath', xpath)}/click`, {}),
    upload: async (selector, files) =>
      send(`${await element('css selector', selector)}/value`, { text: files.join('\n') }),
    hover: (at) => point(moveTo(at)),
    drag: (from, to) =>
      point(moveTo(from), { type: 'pointerDown', button: 0 }, moveTo([(from[0] + to[0]) / 2, to[1]]), moveTo(to), {
        type: 'pointerUp',
        button: 0,
      }),
    async close() {
      await send('', undefined, 'DELETE').catch(() => undefined);
      await Promise.all([end(driver), end(xvfb)]);
    },
  };
}
