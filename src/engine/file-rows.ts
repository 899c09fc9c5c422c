import { compareNatural } from '../model/natural-order';
import type { FileRow } from '../protocol/changes';
import { filesOfEmbedding } from '../sources/artifacts/artifact';
import { isProjectorConfig } from '../sources/event-files';
import { type Artifact, sizeOf } from '../sources/source';
import type { LogFile } from './ingest/log-file';
import type { Logdir } from './ingest/logdir';

// The rows of the Files tab: a logdir's event files, its artifacts, and the parts that could not be listed.

export function fileRowsOf({ files, listing }: Logdir, logdirKey: string, name: string): FileRow[] {
  const blank = { logdir: name, logdirKey, bytes: 0, records: 0, problems: [], present: [] };
  return [
    ...[...files.values()].map((file): FileRow => {
      const { path, state, problems, failure, contents } = file;
      const present = [...contents.present].map(([what, bytes]) => ({ what, bytes }));
      if (contents.hasUnclassified) present.push({ what: 'tensors of no known kind', bytes: 0 });
      if (path.endsWith('.profile-empty')) present.push({ what: 'profile', bytes: 0 });
      return {
        ...blank,
        path,
        state,
        problems,
        failure,
        bytes: totalBytesOf(file),
        records: contents.records,
        present,
      };
    }),
    ...listing.failures.map(({ path, failure }): FileRow => ({ ...blank, path, state: 'failed', failure })),
    ...(listing.artifacts ?? []).map((artifact) => ({ ...blank, ...rowOf(artifact) })),
  ].sort((a, b) => compareNatural(a.path, b.path));
}

const ONLY_CHECKPOINT =
  'It names only a checkpoint, which is not read. Export a tensor from that with numpy.savetxt, and name the file in an entry’s tensor_path.';
const NO_ENTRIES = 'It lists no embeddings. If it should, copy it again from where it was written.';
const HOLDINGS = {
  trace: 'A profiler’s trace, read when it is shown.',
  projector: 'It lists embeddings.',
  projected: 'Part of an embedding, read when that is shown.',
};

function rowOf(artifact: Artifact): Pick<FileRow, 'path' | 'bytes' | 'state' | 'present' | 'notes'> {
  const { path, role, problem, embeddings = [] } = artifact;
  const row = { path, bytes: sizeOf(artifact), state: 'listed' } as const;
  if (role === 'undrawn')
    return { ...row, present: [{ what: isProjectorConfig(path) ? 'embeddings' : 'profile', bytes: row.bytes }] };
  const lacks = embeddings.flatMap(filesOfEmbedding).flatMap((file) => file.problem ?? []);
  return {
    ...row,
    present: [],
    notes: [
      problem ??
        (role !== 'projector' || embeddings.length > 0
          ? HOLDINGS[role]
          : artifact.checkpoint
            ? ONLY_CHECKPOINT
            : NO_ENTRIES),
      ...lacks.slice(0, 1),
    ],
  };
}

/** Exact once the file is read, and until then what its listing says. */
export function totalBytesOf(file: LogFile): number {
  return file.state === 'read' ? file.bytesRead : Math.max(file.bytesRead, sizeOf(file.entry));
}
