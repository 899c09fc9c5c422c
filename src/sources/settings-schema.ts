import * as v from 'valibot';

/** As a manifest and a snapshot have them. The logs are sound without, so what is malformed is ignored. */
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
