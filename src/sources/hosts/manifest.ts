import * as v from 'valibot';
import { parseJson } from '../../format/bytes';
import { isInside } from '../address';
import { isArchive, isEventFile, MANIFEST_NAME } from '../event-files';
import type { Found, FoundFile } from '../found';
import { joinGaps } from '../noted-gaps';
import { settingsBeside } from '../settings-files';
import { settingsFilesSchema } from '../settings-schema';
import { ARTIFACT_ROLES, type FileEntry, type Listing, type Location, SourceError } from '../source';

// The manifest, `rankboard.json`, lists a logdir's files for a host that cannot list folders. `rankboard serve` also
// answers with one, which is marked `live`.

const VERSION = 1;

/** An optional field that is malformed is ignored: it costs no data. */
function lenient<T extends v.GenericSchema>(
  schema: T,
): v.SchemaWithFallback<v.OptionalSchema<T, undefined>, undefined> {
  return v.fallback(v.optional(schema), undefined);
}
const Count = v.pipe(v.number(), v.finite(), v.minValue(0));

const FILE_FIELDS = {
  path: v.string(),
  size: lenient(v.pipe(Count, v.safeInteger())),
  modifiedMs: lenient(Count),
  version: lenient(v.string()),
};

const ManifestSchema = v.object({
  version: v.literal(VERSION),
  name: lenient(v.pipe(v.string(), v.nonEmpty())),
  /** Present where a server writes the manifest for each request, so that its sizes are exact. */
  live: lenient(v.object({ pollSeconds: Count })),
  files: v.array(v.object({ ...FILE_FIELDS, isEventFile: lenient(v.boolean()) })),
  /** Traces, projectors' configs and the files that those name. One that is `undrawn` need not be there. */
  artifacts: lenient(v.array(v.object({ ...FILE_FIELDS, role: lenient(v.picklist(ARTIFACT_ROLES)) }))),
  /**
   * The older form of `artifacts`, used only where that is absent: paths of profiles and of projectors' configs, which
   * need not be there.
   */
  companions: lenient(v.array(v.string())),
  /** The files of the logdir's index. */
  index: lenient(v.array(v.object({ path: v.string(), size: lenient(v.pipe(Count, v.safeInteger())) }))),
  /** These two are a listing's `Gaps`. */
  leftOut: lenient(v.array(v.string())),
  cutShort: lenient(v.array(v.string())),
  settings: settingsFilesSchema,
  /** What the writer could not list. */
  failures: lenient(v.array(v.object({ path: v.string(), cause: v.string(), cure: v.string() }))),
});

export type Manifest = v.InferOutput<typeof ManifestSchema>;

/** Undefined if the text is not JSON of a manifest's rough shape. Throws if it is, but cannot be used. */
export function parseManifest(text: string): Manifest | undefined {
  const json = parseJson(text);
  if (!v.is(v.object({ version: v.number() }), json)) return undefined;
  if (json.version > VERSION) {
    const cause = `${MANIFEST_NAME} has version ${json.version}, which a newer Rankboard wrote.`;
    throw new SourceError({
      kind: 'no-listing',
      cause,
      cure: 'Update Rankboard, or write the manifest with this one.',
    });
  }
  const result = v.safeParse(ManifestSchema, json, { abortEarly: true });
  if (result.success) return result.output;
  throw badManifestError(`its field "${v.getDotPath(result.issues[0])}" is missing or wrong`);
}

export function badManifestError(reason: string): SourceError {
  const cure = 'Write it again with "rankboard manifest LOGDIR".';
  return new SourceError({ kind: 'no-listing', cause: `${MANIFEST_NAME} cannot be used: ${reason}.`, cure });
}

export function foundInManifest(
  { files, live, artifacts, companions = [], index = [], failures = [], leftOut, cutShort, settings }: Manifest,
  locate: (path: string) => Location,
): Found {
  const found: Found = {
    files: [],
    ...joinGaps({ leftOut, cutShort }),
    ...(settings && { settings }),
    failures: failures.map(({ path, ...words }) => ({ path, failure: { kind: 'unreadable', ...words } })),
  };
  // Without a list of artifacts, only reading shows whether the files that a config names are there.
  if (!artifacts) found.lookUp = async (path) => ({ path, location: locate(path) });
  const others = artifacts ?? companions.map((path) => ({ path, mayBeAbsent: true }));
  const all: Omit<FoundFile, 'location'>[] = [...files, ...others, ...index];
  for (const { path: given, size, modifiedMs, version, ...marks } of all) {
    const path = given.replace(/^\.\//, '');
    if (isInside(path)) {
      const facts = live ? { size, modifiedMs, version } : { sizeHint: size };
      found.files.push({ path, location: locate(path), ...marks, ...facts });
    } else {
      const cause = 'The manifest names a file outside the logdir, which is not followed.';
      found.failures.push({ path, failure: { kind: 'bad-address', cause, cure: 'Use paths below the manifest.' } });
    }
  }
  return found;
}

export function manifestText(manifest: Manifest): string {
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

export function manifestOf(listing: Listing, { name, live }: Pick<Manifest, 'name' | 'live'>): Manifest {
  const fieldsOf = ({ path, size, sizeHint, modifiedMs, version }: FileEntry): Manifest['files'][number] => ({
    path,
    size: live ? size : (size ?? sizeHint),
    ...(live && { modifiedMs, version }),
  });
  const files = listing.files.map((file) => ({
    ...fieldsOf(file),
    ...(!isEventFile(file.path) && !isArchive(file.path) && { isEventFile: true }),
  }));
  const artifacts = listing.artifacts?.map((artifact) => ({ ...fieldsOf(artifact), role: artifact.role })) ?? [];
  const companions = artifacts.filter(({ role }) => role !== 'projected').map(({ path }) => path);
  const failures = listing.failures.map(({ path, failure: { cause, cure } }) => ({ path, cause, cure }));
  const settings = settingsBeside(
    listing.settings,
    files.map(({ path }) => path),
  );
  return {
    version: VERSION,
    name,
    live,
    files,
    ...(companions.length > 0 && { artifacts, companions }),
    ...(listing.index && {
      index: listing.index.map(({ path, size, sizeHint }) => ({ path, size: size ?? sizeHint })),
    }),
    ...joinGaps(listing),
    ...(settings && { settings }),
    ...(live && failures.length > 0 && { failures }),
  };
}
