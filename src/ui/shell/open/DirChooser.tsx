import { type ReactElement, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import { formatBytes } from '../../../format/bytes';
import { chooseDirs } from '../../../store/opening';
import { Button } from '../../controls/Button';
import { PathText } from '../../controls/labels';

const MAX_LISTED = 600;

interface DirChooserProps {
  logdirKey: string;
  name: string;
  choices: { dir: string; bytes: number }[];
  onCancel(): void;
}

/** Asks which runs of a large hosted logdir to download. */
export function DirChooser({ logdirKey, name, choices, onCancel }: DirChooserProps): ReactElement {
  const [leftOut, setLeftOut] = useState<ReadonlySet<string>>(new Set());
  const [search, setSearch] = useState('');
  const found = choices.filter(({ dir }) => dir.includes(search));
  const chosen = choices.filter(({ dir }) => !leftOut.has(dir));
  const sizeOf = (some: typeof choices): string => formatBytes(some.reduce((sum, { bytes }) => sum + bytes, 0));
  const tick = (some: typeof choices, isOn: boolean): void => {
    const next = new Set(leftOut);
    for (const { dir } of some) next[isOn ? 'delete' : 'add'](dir);
    setLeftOut(next);
  };
  return (
    <section className="alert calm chooser stack" aria-label={`Choose runs of ${name}`}>
      <h2>
        “{name}” is {sizeOf(choices)}. Choose what to download.
      </h2>
      <p className="muted">
        With an index, only what is on screen is downloaded. To make one, run <code>rankboard index LOGDIR</code> on the
        logs and upload the result.
      </p>
      <div className="row">
        <input
          type="text"
          className="grow"
          aria-label="Find runs"
          placeholder="Find runs"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <Button onClick={() => tick(found, true)}>All</Button>
        <Button onClick={() => tick(found, false)}>None</Button>
      </div>
      <div className="chooser-list">
        {found.slice(0, MAX_LISTED).map((choice) => (
          <label key={choice.dir} className="check">
            <input
              type="checkbox"
              checked={!leftOut.has(choice.dir)}
              onChange={(event) => tick([choice], event.target.checked)}
            />
            <PathText className="grow" text={choice.dir || name} />
            <span className="muted">{formatBytes(choice.bytes)}</span>
          </label>
        ))}
        {found.length > MAX_LISTED && <p className="muted">And {found.length - MAX_LISTED} more: type to find them.</p>}
      </div>
      <div className="row">
        <Button
          look="primary"
          disabled={chosen.length === 0}
          onClick={() => chooseDirs(logdirKey, leftOut.size === 0 ? 'all' : chosen.map(({ dir }) => dir))}
        >
          Load {plural(chosen.length, 'run')} ({sizeOf(chosen)})
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
      </div>
    </section>
  );
}
