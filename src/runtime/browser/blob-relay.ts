/**
 * On `file://`, WebKit lets a worker hold a `Blob` but not read one, even its own. So a snapshot's worker has the page
 * read them. Its `Blob` methods are replaced, since libraries call them too.
 */
const PIECE_BYTES = 2 ** 22;

export function readBlobsFor(worker: Worker): void {
  worker.addEventListener('message', ({ data, ports: [port] }) => {
    if (data instanceof Blob)
      data.arrayBuffer().then(
        (bytes) => port.postMessage(bytes, [bytes]),
        (error: DOMException) => port.postMessage({ name: error.name, message: error.message }),
      );
  });
}

export function readBlobsThroughPage(): void {
  Blob.prototype.arrayBuffer = function (): Promise<ArrayBuffer> {
    const { port1, port2 } = new MessageChannel();
    postMessage(this, { transfer: [port2] });
    return new Promise((resolve, reject) => {
      port1.onmessage = ({ data }) => {
        port1.close();
        if (data instanceof ArrayBuffer) resolve(data);
        else reject(new DOMException(data.message, data.name));
      };
    });
  };
  Blob.prototype.text = async function (): Promise<string> {
    return new TextDecoder().decode(await this.arrayBuffer());
  };
  Blob.prototype.stream = function (): ReadableStream<Uint8Array<ArrayBuffer>> {
    let at = 0;
    return new ReadableStream({
      pull: async (stream) =>
        at >= this.size
          ? stream.close()
          : stream.enqueue(new Uint8Array(await this.slice(at, (at += PIECE_BYTES)).arrayBuffer())),
    });
  };
}
