import type { ReactNode } from 'react';
import { plural } from '../../../analysis/format-number';
import { updateView, useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { isTroubled, sentencesOn, useFileRows } from './file-rows';

const MAX_NAMED = 3;

/** Shown in place of the charts when the event files hold nothing to draw. */
export function WhyEmpty(): ReactNode {
  const rows = useFileRows();
  const isFiltered = useStore(({ filter }) => Object.values(filter).some(Boolean));
  const hasHparams = useStore(({ catalog }) => catalog.runs.some(({ hparams }) => hparams.length > 0));
  if (!rows) return null;
  const telling = rows.filter((row) => sentencesOn(row).length > 0);
  const records = rows.reduce((sum, row) => sum + row.records, 0);
  return (
    <div className="message">
      <h2>{rows.some(isTroubled) && records === 0 ? 'Nothing could be read' : 'These logs hold nothing to draw'}</h2>
      {telling.slice(0, MAX_NAMED).map((row) => (
        <p key={`${row.logdirKey} ${row.path}`}>
          <strong>{row.path}</strong>
          <br />
          {sentencesOn(row)[0]}
        </p>
      ))}
      {isFiltered && <p>Only some runs or tags were loaded. Change the filter under Open.</p>}
      {telling.length === 0 && !isFiltered && !hasHparams && (
        <p>
          {plural(rows.length, 'file')} gave {plural(records, 'intact record')}, but no summaries. The job may not have
          logged or flushed any yet.
        </p>
      )}
      <div className="row">
        {hasHparams && <Button onClick={() => updateView({ tab: 'runs' })}>See the hyperparameters</Button>}
        <Button onClick={() => updateView({ tab: 'files' })}>See the files</Button>
      </div>
    </div>
  );
}
