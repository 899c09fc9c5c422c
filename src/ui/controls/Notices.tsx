import { TriangleAlert, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { dismissNotice, useStore } from '../../store/store';
import { IconButton } from './Button';

export function Notices(): ReactElement {
  const notices = useStore((state) => state.notices);
  return (
    <div className="notices" role="status" aria-live="polite">
      {notices.map(({ id, tone, text }) => (
        <div key={id} className="notice row">
          {tone === 'warning' && <TriangleAlert className="warning" aria-hidden />}
          <span className="grow">{text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => dismissNotice(id)} />
        </div>
      ))}
    </div>
  );
}
