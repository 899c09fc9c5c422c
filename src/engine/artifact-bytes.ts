import { copyOf } from '../format/bytes';
import { refuse } from '../protocol/requests';
import { passedOn } from '../sources/artifacts/artifact';
import { renewingBytes } from '../sources/local/renewing-bytes';
import { whyWithheld } from '../sources/log-content';
import { type Artifact, type OpenBytes, SourceError } from '../sources/source';
import type { Logdir } from './ingest/logdir';

/** An artifact of an open logdir. */
export interface OpenArtifact {
  artifact: Artifact;
  logdir: Logdir;
}

/** Opens `artifact.location`, also where that is a dropped file which has been written to since it was listed. */
export function openerOf({ artifact, logdir }: OpenArtifact, open: OpenBytes): OpenBytes {
  return renewingBytes(open, async () => (await logdir.source.renew?.(artifact.path))?.location);
}

/**
 * An artifact's bytes as they are stored, in chunks that the caller may keep. It refuses any file that `serve` would
 * not send either.
 */
export async function bytesOfArtifact(
  artifacts: ReadonlyMap<string, OpenArtifact>,
  { id }: { id: string },
  openBytes: OpenBytes,
  signal: AbortSignal,
): Promise<AsyncIterable<Uint8Array>> {
  const found = artifacts.get(id);
  if (!found || passedOn([found.artifact]).length === 0) refuse('failed', 'That file is no longer in the logdir.');
  const open = openerOf(found, openBytes);
  const refusal = await whyWithheld(open, found.artifact, signal);
  if (refusal) throw new SourceError(refusal);
  const { chunks } = await open(found.artifact.location, { start: 0 }, signal);
  return (async function* () {
    for await (const chunk of chunks) yield copyOf(chunk);
  })();
}
