import { Unplug } from 'lucide-react';
import { type ReactElement, type ReactNode, useReducer } from 'react';
import { StalledQueries } from '../hooks/use-query';

/** Adds a "not up to date" note while a query inside it cannot be answered because the server is away. */
export function Stallable({ children }: { children: ReactNode }): ReactElement {
  const [stalled, countStalled] = useReducer((count: number, change: number) => count + change, 0);
  return (
    <>
      {stalled > 0 && (
        <p className="stalled-note row small">
          <Unplug aria-hidden />
          Not up to date: waiting for the server
        </p>
      )}
      <StalledQueries value={countStalled}>{children}</StalledQueries>
    </>
  );
}
