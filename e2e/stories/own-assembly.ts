import { MemoryLogdir } from '../../src/engine/testing/memory-logdir';
import { memoryService } from '../../src/engine/testing/memory-service';
import { scalarLog, span } from '../../src/format/testing/write-log';
import { assemblePage } from '../../src/ui/shell/assemble-page';
import '../../src/ui/theme.css';
import '../../src/ui/controls/controls.css';

/** Runs in the page: puts it together around an engine in its own thread, with no worker and no server. */
export function assemble(): void {
  const service = memoryService({ job: new MemoryLogdir({ tfevents: scalarLog(span(0, 42)) }) });
  assemblePage(document.getElementById('root'), { served: { ask: service.ask.bind(service) } });
}
