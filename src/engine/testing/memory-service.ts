import type { JobStatus } from '../../analysis/jobs/status';
import type { Catalog } from '../../model/catalog';
import { type Changes, type ChangesQuery, jobsAfter, type RunFinding } from '../../protocol/changes';
import type { ChartData } from '../../protocol/charts';
import type { ArgsOf, QueryName, ReplyOf, Scope } from '../../protocol/requests';
import { inThreadParser, ParserPool } from '../ingest/parser-pool';
import { EngineService, type ServiceOptions } from '../service/service';
import { type MemoryLogdir, openMemory } from './memory-logdir';

/** A service as a server has it, with each logdir under its key. */
export function memoryService(
  logdirs: Record<string, MemoryLogdir>,
  options: Partial<ServiceOptions> = {},
): EngineService {
  const service = new EngineService({
    pool: new ParserPool([inThreadParser(openMemory)]),
    openBytes: openMemory,
    hasOneClient: false,
    snapshotTemplate: async () => '<body><!--rankboard-snapshot--></body>',
    ...options,
  });
  for (const [key, logdir] of Object.entries(logdirs)) service.mounts.add(key, { source: () => logdir, options: {} });
  return service;
}

/** What a page keeps between its requests. */
export class TestClient {
  readonly scope: Scope;
  catalog: Partial<Catalog> = {};
  findings: RunFinding[] | null = null;
  jobs: JobStatus[] | undefined;
  last: Changes | undefined;

  constructor(
    private readonly service: EngineService,
    scope: Partial<Scope> = {},
  ) {
    this.scope = { logdirs: [{ key: 'logs', place: 0 }], filter: {}, ranksFromTags: false, ...scope };
  }

  ask<Name extends QueryName>(
    name: Name,
    args: ArgsOf<Name>,
    signal = new AbortController().signal,
  ): Promise<ReplyOf<Name>> {
    return this.service.ask(name, { epoch: this.last?.epoch, scope: this.scope, args }, signal);
  }

  async poll(query: Partial<ChangesQuery> = {}, signal?: AbortSignal): Promise<Changes> {
    const usual = { cursor: this.last?.cursor, grouping: { by: 'ranks' }, isPageHidden: false } as const;
    const changes = await this.ask('changes', { ...usual, ...query }, signal);
    Object.assign(this.catalog, changes.catalog);
    if (changes.findings !== undefined) this.findings = changes.findings;
    this.jobs = jobsAfter(this.jobs, changes);
    return (this.last = changes);
  }

  /** Polls until the engine has nothing more to tell at once. */
  async settle(query: Partial<ChangesQuery> = {}): Promise<this> {
    await this.poll(query);
    while (this.last?.nextPollMs === 0) await this.poll({ ...query, looksAt: undefined });
    return this;
  }

  /** Unless changed, `loss` by step on every run, all in one group. */
  chartData(changes: Partial<ChartData> = {}): ChartData {
    const runs = this.catalog.runs?.map(({ id }) => id) ?? [];
    return {
      series: [{ tag: 'loss' }],
      runs,
      groups: [{ id: 'all', runs }],
      x: 'step',
      smoothing: { kind: 'exponential', weight: 0 },
      comparison: { mode: 'overlay' },
      ...changes,
    };
  }
}
