// Runs in the page before its own code, and only watches.
const bench = (globalThis.bench = { tasks: [], liveUrls: new Set(), inputAt: 0, drawnAt: 0, polls: 0 });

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
/** Counts changes within an element as drawing too. */
bench.watch = (selector) => {
  const holder = globalThis.document.querySelector(selector);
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

// Each poll shows where the engine is and what is open, which lets `bench.ask` put a query as the page would.
const { fetch } = globalThis;
globalThis.fetch = (url, options) => {
  if (String(url).endsWith('/engine/changes') && typeof options.body === 'string') {
    bench.polls++;
    bench.ask = async (name, args) => {
      const body = JSON.stringify({ ...JSON.parse(options.body), args });
      const reply = await fetch(new globalThis.URL(name, url), { ...options, body, signal: undefined });
      return reply.ok ? { base64: (await reply.bytes()).toBase64() } : { refusal: await reply.json() };
    };
  }
  return fetch(url, options);
};

globalThis.Worker = class extends globalThis.Worker {
  postMessage(message, transfer) {
    const [, query, request] = message?.argumentList ?? [];
    if (query?.value === 'changes') {
      bench.polls++;
      if (bench.onPolled) this.replyTo(message.id).then(bench.onPolled);
      bench.ask = (name, args) => {
        // The page numbers its requests upwards from zero.
        const id = -1 - Math.random();
        const argumentList = [id, name, { ...request.value, args }].map((value) => ({ type: 'RAW', value }));
        super.postMessage({ ...message, id, argumentList });
        return this.replyTo(id);
      };
    }
    super.postMessage(message, transfer);
  }

  replyTo(id) {
    return new Promise((resolve) => {
      const hear = ({ data }) => {
        if (data?.id !== id) return;
        this.removeEventListener('message', hear);
        resolve(data.value);
      };
      this.addEventListener('message', hear);
    });
  }
};
