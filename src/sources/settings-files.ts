import pLimit from 'p-limit';
import { formatBytes, textOf } from '../format/bytes';
import { flatSettings, MAX_SETTINGS_BYTES } from '../format/decode/settings';
import { baseName } from './event-files';
import { readRange } from './open-bytes';
import { type FileEntry, type OpenBytes, type SettingsFile, stampOf } from './source';

const PARALLEL_READS = 8;
/**
 * Settings with such names are dropped. Settings are published with the logs, and a user would not expect a key from
 * `hparams.yaml` among them.
 */
const SECRET =
  /(password|passwd|secret|credentials?|(api|access|private|secret)[-_]?key|(^|[/.]|(hf|hub|auth|access|api|bearer|wandb)[-_]?)token)s?(\/|$)/i;

const folderOf = (path: string): string => path.slice(0, -baseName(path).length);

/** Those that lie beside one of the event files. Undefined if none does. */
export function settingsBeside<File extends { path: string }>(
  settings: readonly File[] | undefined,
  eventPaths: readonly string[],
): File[] | undefined {
  if (!settings?.length) return undefined;
  const folders = new Set(eventPaths.map(folderOf));
  const beside = settings.filter(({ path }) => folders.has(folderOf(path)));
  return beside.length > 0 ? beside : undefined;
}

/** Reads a logdir's files of settings, each again only once it has changed. */
export class SettingsReader {
  private readonly known = new Map<string, { stamp: string; read: SettingsFile }>();

  constructor(private readonly open: OpenBytes) {}

  readAll(files: readonly FileEntry[], signal: AbortSignal): Promise<SettingsFile[]> {
    const limit = pLimit(PARALLEL_READS);
    return limit.map(files, (file) => this.read(file, signal)).finally(limit.clearQueue);
  }

  private async read(file: FileEntry, signal: AbortSignal): Promise<SettingsFile> {
    const { path, location, size = Infinity } = file;
    const [stamp, known] = [stampOf(file), this.known.get(path)];
    if (known?.stamp === stamp) return known.read;
    try {
      const range = { start: 0, end: Math.min(size, MAX_SETTINGS_BYTES + 1) };
      const bytes = size === 0 ? new Uint8Array() : await readRange(this.open, location, range, signal);
      const read = { path, ...(await parse(bytes)) };
      this.known.set(path, { stamp, read });
      return read;
    } catch {
      signal.throwIfAborted();
      return known?.read ?? { path, values: [], problem: 'It could not be read. Check that you may, and reload.' };
    }
  }
}

async function parse(bytes: Uint8Array): Promise<Omit<SettingsFile, 'path'>> {
  if (bytes.length > MAX_SETTINGS_BYTES)
    return { values: [], problem: `It is over ${formatBytes(MAX_SETTINGS_BYTES)}. Keep large objects out of it.` };
  const { isMap, isScalar, parseDocument } = await import('yaml');
  // Python's own tags are unknown here, so what they mark is read as plain data.
  const document = parseDocument(textOf(bytes), { logLevel: 'silent', uniqueKeys: false, merge: true });
  const [error] = document.errors;
  const line = error?.linePos?.[0].line;
  if (line !== undefined) {
    const cure =
      error.code === 'TAB_AS_INDENT' ? 'Indent it with spaces, not tabs.' : 'Correct it, or remove the file.';
    return { values: [], problem: `Line ${line} is not valid YAML. ${cure}` };
  }
  const { contents } = document;
  const isEmpty = contents === null || (isScalar(contents) && contents.value === null);
  if (!isEmpty && !isMap(contents))
    return { values: [], problem: 'It has no lines such as “lr: 0.1”. Write it so, and save it as UTF-8.' };
  try {
    const values = flatSettings(document.toJS());
    return { values: values.filter(([name, value]) => typeof value !== 'string' || !SECRET.test(name)) };
  } catch {
    return { values: [], problem: 'Its aliases lead nowhere, or repeat without end. Keep such objects out of it.' };
  }
}
