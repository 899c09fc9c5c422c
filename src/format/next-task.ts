/** Node's. An open channel would keep its process alive. */
const immediately = globalThis.setImmediate as typeof setImmediate | undefined;

const waiting: (() => void)[] = [];
let channel: MessageChannel | undefined;

/** Lets the thread hear its messages. Unlike a timer, this is not delayed. */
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
