import { FolderOpen, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAwaitedLocal } from '../../../store/location/location-sync';
import { IconButton } from '../../controls/Button';

/** Asks for local files again, after a reload or a link to a view of them. */
export function AwaitedLocalAlert(): ReactNode {
  const names = useAwaitedLocal();
  if (!names) return null;
  const what = names.length > 0 ? names.map((name) => `“${name}”`).join(', ') : 'the same logs';
  return (
    <div className="alert calm" role="status">
      <FolderOpen aria-hidden />
      <div className="stack grow">
        <p>
          <strong>This view is of local files, which a page cannot open by itself.</strong> Drop or choose {what} again,
          and the view is restored.
        </p>
      </div>
      <IconButton icon={X} label="Dismiss" onClick={() => useAwaitedLocal.setState(undefined, true)} />
    </div>
  );
}
