import { formatBytes, textOf } from '../../format/bytes';
import { parseProjectorConfig, type ProjectorConfig } from '../../format/decode/projector-config';
import { LIMITS } from '../../format/limits';
import { baseName } from '../event-files';
import type { Embedding, FileEntry, NamedFile } from '../source';

/** Hidden files and checkpoints, which no config can have passed on. */
const NEVER_FOLLOWED = /(^|\/)\.|\.(pth?|ckpt|safetensors|h5|keras|pkl|index|data-\d+-of-\d+)$/i;
const CURE = 'Put it beside the config, and give its path from there.';

export interface ReadConfig extends Omit<ProjectorConfig, 'badLine'> {
  problem?: string;
}

export function configIn(bytes: Uint8Array): ReadConfig {
  if (bytes.length > LIMITS.projectorConfigBytes) {
    const limit = formatBytes(LIMITS.projectorConfigBytes);
    return { embeddings: [], problem: `It is past the limit of ${limit}. Keep fewer embeddings in it.` };
  }
  const { badLine, ...config } = parseProjectorConfig(textOf(bytes));
  if (badLine === undefined) return config;
  return { ...config, problem: `Line ${badLine} is not valid, so the rest is not read. Correct it.` };
}

export function pathsIn({ embeddings }: ReadConfig): string[] {
  const paths = embeddings.flatMap(({ tensorPath, metadataPath, spritePath }) => [
    tensorPath,
    metadataPath,
    spritePath,
  ]);
  return [...new Set(paths.filter((path) => path !== undefined))];
}

/**
 * Where in the logdir a config's path may lead, the likeliest first. Many are written from another folder or machine, so
 * their ends are tried beside the config too.
 */
export function placesFor(given: string, configPath: string): string[] {
  const folder = configPath.split('/').slice(0, -1);
  const segments = given
    .normalize('NFC')
    .split(/[/\\]/)
    .filter((segment) => segment !== '' && segment !== '.');
  const places = segments.includes('..')
    ? [isAbsolute(given) ? [] : climbed(folder, segments)]
    : segments.slice(-LIMITS.folderDepth).map((_, from, own) => [...folder, ...own.slice(from)]);
  const isFollowed = (place: string[]): boolean =>
    place.length > 0 && !NEVER_FOLLOWED.test(place.filter((segment, at) => segment !== folder[at]).join('/'));
  return places.filter(isFollowed).map((place) => place.join('/'));
}

function isAbsolute(path: string): boolean {
  return /^([/\\]|[a-z][a-z\d]*:[/\\])/i.test(path);
}

/** Empty if it leaves the logdir. */
function climbed(folder: string[], segments: string[]): string[] {
  const place = [...folder];
  for (const segment of segments) {
    if (segment !== '..') place.push(segment);
    else if (place.pop() === undefined) return [];
  }
  return place;
}

/** The config's entries with their files, and those files. */
export async function findProjected(
  config: ReadConfig,
  configPath: string,
  lookUp: (path: string) => Promise<FileEntry | undefined>,
): Promise<{ embeddings: Embedding[]; files: FileEntry[] }> {
  const finds = await Promise.all(
    pathsIn(config).map(async (given) => {
      const places = placesFor(given, configPath);
      for (const path of places) {
        const file = await lookUp(path);
        if (file) return { given, file: { ...file, path }, isGuess: path !== places[0] };
      }
      return { given, isRefused: places.length === 0 };
    }),
  );
  const claims = new Map<string | undefined, number>();
  for (const { file } of finds) claims.set(file?.path, (claims.get(file?.path) ?? 0) + 1);
  const named = new Map<string | undefined, NamedFile>();
  const files: FileEntry[] = [];
  for (const { given, file, isGuess, isRefused } of finds) {
    // One file cannot stand for those of two steps.
    if (file && (!isGuess || claims.get(file.path) === 1)) {
      named.set(given, { path: file.path });
      files.push(file);
    } else {
      const why = isRefused
        ? 'lies outside the logdir, is hidden or is a checkpoint, so it is not read'
        : 'is not in the logdir';
      named.set(given, { problem: `${baseName(configPath)} names “${given}”, which ${why}. ${CURE}` });
    }
  }
  const embeddings = config.embeddings.map(({ tensorPath, metadataPath, spritePath, ...entry }) => ({
    ...entry,
    tensor: named.get(tensorPath),
    metadata: named.get(metadataPath),
    sprite: named.get(spritePath),
  }));
  return { embeddings, files };
}
