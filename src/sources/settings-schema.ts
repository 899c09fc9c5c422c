import * as v from 'valibot';

/**
 * Settings as a manifest and a snapshot store them. Malformed ones are ignored, since the logs are usable without them.
 */
export const settingsFilesSchema = v.fallback(
  v.optional(
    v.array(
      v.object({
        path: v.string(),
        values: v.array(v.tuple([v.string(), v.union([v.string(), v.boolean(), v.number()])])),
        problem: v.optional(v.string()),
      }),
    ),
  ),
  undefined,
);
