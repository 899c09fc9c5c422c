import { type ComponentType, lazy, type ReactNode, Suspense } from 'react';
import { pagePart } from '../../store/page-parts';
import { useUnfinished } from '../hooks/turns';
import { READING } from './LagNote';
import type { PanelProps } from './panel-kind';

function Awaited(): ReactNode {
  useUnfinished(true);
  return READING;
}

/** A panel's body whose code loads when the first such panel is shown. */
export function lazyBody(load: () => Promise<ComponentType<PanelProps>>): ComponentType<PanelProps> {
  const Body = lazy(pagePart(async () => ({ default: await load() })));
  return (props) => (
    <Suspense fallback={<Awaited />}>
      <Body {...props} />
    </Suspense>
  );
}
