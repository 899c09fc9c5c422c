// Runs in the page before its own code, and only watches.
const bench = (globalThis.bench = { tasks: [], liveUrls: new Set(), inputAt: 0, drawnAt: 0 });

new globalThis.PerformanceObserver((list) => bench.tasks.push(...list.getEntries())).observe({ type: 'longtask' });

for (const type of ['pointermove', 'pointerup', 'input']) {
  globalThis.addEventListener(type, (event) => (bench.inputAt = event.timeStamp), true);
}

// Each shape that a chart paints sets this once.
const context = globalThis.CanvasRenderingContext2D.prototype;
const alpha = Object.getOwnPropertyDescriptor(context, 'globalAlpha');
const noteDrawn = () => globalThis.queueMicrotask(() => (bench.drawnAt = globalThis.performance.now()));
Object.defineProperty(context, 'globalAlpha', {
  ...alpha,
  set(value) {
    alpha.set.call(this, value);
    noteDrawn();
  },
});
bench.watchTooltip = () => {
  const holder = globalThis.document.querySelector('body > [aria-live]');
  new globalThis.MutationObserver(noteDrawn).observe(holder, { subtree: true, childList: true, characterData: true });
};

const { createObjectURL, revokeObjectURL } = globalThis.URL;
globalThis.URL.createObjectURL = (blob) => {
  const url = createObjectURL(blob);
  bench.liveUrls.add(url);
  return url;
};
globalThis.URL.revokeObjectURL = (url) => {
  bench.liveUrls.delete(url);
  revokeObjectURL(url);
};

/** Calls a method of the engine, as the page does. */
globalThis.Worker = class extends globalThis.Worker {
  constructor(...args) {
    super(...args);
    bench.ask = (path, ...values) =>
      new Promise((resolve) => {
        const id = `bench ${Math.random()}`;
        this.addEventListener('message', ({ data }) => data?.id === id && resolve(data.value));
        this.postMessage({ id, type: 'APPLY', path, argumentList: values.map((value) => ({ type: 'RAW', value })) });
      });
  }
};
