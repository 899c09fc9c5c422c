import { Info, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useStore } from '../../../store/store';
import { IconButton } from '../../controls/Button';

/** Says that runs were guessed from loose files, and what would settle it. */
export function LooseFilesNote(): ReactNode {
  const guessed = useStore(({ catalog }) => catalog.runs.findLast(({ needsFolder }) => needsFolder)?.logdir);
  const isLoading = useStore(({ logdirs }) => logdirs.some((logdir) => logdir.isLoading));
  const [dismissed, setDismissed] = useState<string>();
  if (guessed === undefined || guessed === dismissed || isLoading) return null;
  return (
    <div className="alert calm" role="status">
      <Info aria-hidden />
      <div className="stack grow">
        <p>
          <strong>Loose files do not say which run or job they belong to.</strong> The runs here are a guess, from which
          process wrote each file and when. Drop the folder to see the real runs and their names.
        </p>
      </div>
      <IconButton icon={X} label="Dismiss this note" onClick={() => setDismissed(guessed)} />
    </div>
  );
}
