const MIB = 2 ** 20;

/** Every hard limit of the product. docs/limits.md explains each. */
export const LIMITS = {
  recordBytes: 512 * MIB,
  recordFields: 2_000_000,
  eventFiles: 100_000,
  folderDepth: 32,
  series: 2_000_000,
  memoryBytes: 3 * 1024 * MIB,
  archiveGrowth: 200,
  archiveGrowthFreeBytes: 256 * MIB,
  summariesBytes: 512 * MIB,
  projectorConfigBytes: 4e6,
  snapshotBytes: 250e6,
  listingRequests: 20_000,
  parallelListingRequests: 8,
  meshRows: 5_000_000,
  graphNodes: 250_000,
  patternLength: 1000,
  linkStateBytes: 64 * 1024,
} as const;
