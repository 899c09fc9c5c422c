import { Network } from 'lucide-react';
import type { ReactElement } from 'react';
import type { DistinctGraph } from '../../../protocol/graphs';
import { Button } from '../../controls/Button';
import { NOT_LOGGED, Tiles, useTilePage } from '../Tiles';
import { WHOLE_ROW } from './graph-kind';

interface GraphsByRunProps {
  runs: string[];
  graphs: DistinctGraph[];
  onOpen(id: string): void;
}

/** No graph can be read in a cell of the Ranks matrix, so a cell says which one its run has. */
export function GraphsByRun({ runs, graphs, onOpen }: GraphsByRunProps): ReactElement {
  return (
    <Tiles page={useTilePage({ runs, place: 'matrix' }, WHOLE_ROW)}>
      {(run) => {
        const own = graphs.filter((graph) => graph.runs.includes(run));
        if (own.length === 0) return NOT_LOGGED;
        return (
          <div className="message small">
            {own.map((graph) => (
              <Button key={graph.id} icon={Network} onClick={() => onOpen(graph.id)}>
                Open {graphs.length > 1 ? `graph ${graphs.indexOf(graph) + 1}` : 'the graph'}
              </Button>
            ))}
          </div>
        );
      }}
    </Tiles>
  );
}
