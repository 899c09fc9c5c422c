import { lazy, type ReactElement, Suspense, useState } from 'react';
import { useStore } from '../../../store/store';

// It brings the pattern engine, which the start page does not need.
const LoadFilterForm = lazy(() => import('./LoadFilterForm'));

export function LoadOnlySome(): ReactElement {
  const [isOpen, setIsOpen] = useState(() => Object.values(useStore.getState().filter).some(Boolean));
  return (
    <details className="load-only" open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>Load only some runs or tags</summary>
      <Suspense>{isOpen && <LoadFilterForm />}</Suspense>
    </details>
  );
}
