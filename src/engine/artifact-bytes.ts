import type { Artifact } from '../sources/artifacts/artifact';
import { renewingBytes } from '../sources/local/renewing-bytes';
import type { OpenBytes } from '../sources/source';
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
