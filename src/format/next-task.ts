/** Only Node has this. A `MessageChannel` would work there too, but would keep the process alive. */
const immediately = globalThis.setImmediate as typeof setImmediate | undefined;

const waiting: (() => void)[] = [];
let channel: MessageChannel | undefined;

/** Resolves in a later task, so that the thread can handle waiting messages. Browsers delay a timer, but not this. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    if (immediately) return void immediately(resolve);
    // A browser takes far longer to make a channel than to use one.
    channel ??= new MessageChannel();
    channel.port1.onmessage ??= () => waiting.shift()?.();
    waiting.push(resolve);
    channel.port2.postMessage(undefined);
  });
}
