import { bytesOf, joinBytes, textOf } from '../bytes';

// `projector_config.pbtxt`, which is in protobuf's text format.

/** One `embeddings` entry, with its paths as they were written. */
export interface EmbeddingConfig {
  name: string;
  /** Absent where the tensor is a variable of a checkpoint. */
  tensorPath?: string;
  metadataPath?: string;
  spritePath?: string;
  shape: number[];
  /** The width and the height of one point's picture. */
  spriteCell: number[];
}

export interface ProjectorConfig {
  embeddings: EmbeddingConfig[];
  checkpoint?: string;
  /** The line at which the text stops making sense. The entries before it are kept. */
  badLine?: number;
}

type Message = [field: string, value: string | Message][];

const MAX_DEPTH = 8;
const TOKEN = /\s+|#.*|("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.+-]+|[^])/y;
const ESCAPE = /(\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|.))/;
const ESCAPED: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const CLOSERS: Record<string, string> = { '{': '}', '<': '>' };

export function parseProjectorConfig(text: string): ProjectorConfig {
  const reader = new TextProtoReader(text);
  const fields: Message = [];
  const isWhole = reader.readFields(fields, '', 0);
  const embeddings = messagesIn(fields, 'embeddings').map((entry): EmbeddingConfig => {
    const sprite = messagesIn(entry, 'sprite').flat();
    return {
      name: lastText(entry, 'tensor_name') ?? '',
      tensorPath: lastText(entry, 'tensor_path'),
      metadataPath: lastText(entry, 'metadata_path'),
      spritePath: lastText(sprite, 'image_path'),
      shape: textsIn(entry, 'tensor_shape').map(Number),
      spriteCell: textsIn(sprite, 'single_image_dim').map(Number),
    };
  });
  return {
    embeddings,
    checkpoint: lastText(fields, 'model_checkpoint_path'),
    badLine: isWhole ? undefined : reader.line,
  };
}

function messagesIn(message: Message, name: string): Message[] {
  return message.flatMap(([field, value]) => (field === name && typeof value !== 'string' ? [value] : []));
}

function textsIn(message: Message, name: string): string[] {
  return message.flatMap(([field, value]) => (field === name && typeof value === 'string' ? [value] : []));
}

function lastText(message: Message, name: string): string | undefined {
  return textsIn(message, name).at(-1) || undefined;
}

const isQuoted = (token: string): boolean => token.length > 1 && /^["']/.test(token);
const isWord = (token: string): boolean => /^[\w.+-]/.test(token);

/** Each method gives false where the text is malformed. */
class TextProtoReader {
  /** Empty at the end. */
  private token = '';
  private end = 0;

  constructor(private readonly text: string) {
    this.take();
  }

  get line(): number {
    return this.text.slice(0, this.end).trimEnd().split('\n').length;
  }

  readFields(into: Message, closer: string, depth: number): boolean {
    while (!this.skips(closer)) {
      if (!isWord(this.token)) return false;
      const name = this.take();
      const hasColon = this.skips(':');
      if (this.skips('[')) {
        for (; !this.skips(']'); this.skips(',')) if (!this.readValue(into, name, depth)) return false;
      } else if (!(hasColon || this.token in CLOSERS) || !this.readValue(into, name, depth)) return false;
      if (!this.skips(',')) this.skips(';');
    }
    return true;
  }

  private readValue(into: Message, name: string, depth: number): boolean {
    if (isWord(this.token)) {
      into.push([name, this.take()]);
    } else if (isQuoted(this.token)) {
      let joined = '';
      while (isQuoted(this.token)) joined += this.take().slice(1, -1);
      into.push([name, unescaped(joined)]);
    } else {
      const fields: Message = [];
      const closer = CLOSERS[this.take()];
      if (closer === undefined || depth >= MAX_DEPTH || !this.readFields(fields, closer, depth + 1)) return false;
      into.push([name, fields]);
    }
    return true;
  }

  private skips(token: string): boolean {
    if (this.token !== token) return false;
    this.take();
    return true;
  }

  private take(): string {
    const taken = this.token;
    for (this.token = ''; this.token === '' && this.end < this.text.length; this.end = TOKEN.lastIndex) {
      TOKEN.lastIndex = this.end;
      this.token = TOKEN.exec(this.text)?.[1] ?? '';
    }
    return taken;
  }
}

/** Octal and hexadecimal escapes are bytes of UTF-8. */
function unescaped(text: string): string {
  const parts = text.split(ESCAPE).map((part, at): Uint8Array => {
    if (at % 2 === 0) return bytesOf(part);
    const code = part.slice(1);
    if (/^[0-7]/.test(code)) return Uint8Array.of(parseInt(code, 8));
    if (code.length === 1) return bytesOf(ESCAPED[code] ?? code);
    const number = parseInt(code.slice(1), 16);
    return code[0] === 'x' ? Uint8Array.of(number) : bytesOf(String.fromCharCode(number));
  });
  return textOf(joinBytes(parts));
}
