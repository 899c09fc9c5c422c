// Runs in a notebook's page, since only the browser can find out by which way it reaches the kernel's machine.
/* global document, window, fetch, URL, AbortSignal */

const MAX_FITTED_HEIGHT = 900;
const PATIENCE_MS = 10_000;
const UNREACHABLE =
  'Rankboard’s server cannot be reached. If the kernel was restarted, run this cell again. If Jupyter runs on ' +
  'another machine, install jupyter-server-proxy there. With static=True, no server is needed.';

/** Through Jupyter's proxy if there is one, or else directly. Undefined if the server answers in neither way. */
async function wayTo(direct, baseUrl) {
  const { port, pathname, search, hash } = new URL(direct);
  const answer = (url, mode) =>
    fetch(url, { method: 'HEAD', mode, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => undefined);
  const proxied = `${baseUrl}proxy/${port}${pathname}${search}${hash}`;
  if ((await answer(proxied, 'same-origin'))?.ok) return proxied;
  return (await answer(direct, 'no-cors')) && direct;
}

async function connect(frame, baseUrl) {
  const direct = frame.src;
  frame.removeAttribute('src');
  const url = await wayTo(direct, baseUrl);
  if (url) return void Object.assign(frame, { loading: 'eager', src: url });
  frame.replaceWith(Object.assign(document.createElement('p'), { textContent: UNREACHABLE }));
}

function fitToCharts(frame) {
  window.addEventListener('message', ({ source, data }) => {
    if (source === frame.contentWindow && data?.rankboardHeight > 0)
      frame.style.height = `${Math.min(data.rankboardHeight, MAX_FITTED_HEIGHT)}px`;
  });
}

// eslint-disable-next-line @typescript-eslint/no-unused-vars -- _notebook.py adds the call.
function setUpFrames(name, fits) {
  const { baseUrl } = JSON.parse(document.getElementById('jupyter-config-data')?.textContent ?? '{}');
  const scheme = { true: 'light', false: 'dark' }[document.body.dataset.jpThemeLight];
  // A cell that was copied has the same name.
  for (const frame of document.querySelectorAll(`iframe[data-rankboard="${name}"]`)) {
    frame.dataset.rankboard = '';
    if (scheme) frame.style.colorScheme = scheme;
    if (fits) fitToCharts(frame);
    if (baseUrl && frame.src) void connect(frame, baseUrl);
  }
}
