import { ChevronDown, ChevronUp, Diff, Rows3, Text } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { formatCount } from '../../../analysis/format-number';
import { LIMITS } from '../../../format/limits';
import { type Frame, nearestFrame, type RunText } from '../../../protocol/items';
import { ask } from '../../../store/connection';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import type { PanelSettings } from '../../../store/view/view';
import { setPanelSettings } from '../../../store/view/view-actions';
import { Button, IconButton } from '../../controls/Button';
import { Select } from '../../controls/fields';
import { limitedTo } from '../../controls/mistakes';
import { useQuery } from '../../hooks/use-query';
import { type FrameChoice, FrameSlider, noteOnFrame, useFrameChoice } from '../frames';
import { LagNote } from '../LagNote';
import type { PanelKind, PanelProps, TileSize } from '../panel-kind';
import { NOT_LOGGED, Pager, Tiles, useTilePage } from '../Tiles';
import { matchAfter, matchCount, TextDocument } from './TextDocument';

const TILE: TileSize = { width: 350, height: 260, maxRows: 1 };
/** Besides these, the runs on the panel's page are offered. */
const MAX_OFFERED_RUNS = 100;

function TextPanel(props: PanelProps): ReactElement {
  const { panel, runs, settings, place } = props;
  const { isRaw = false, listsSteps = false, search = '', against } = settings;
  const tag = panel.tags[0].name;
  const choice = useFrameChoice('text', props);
  const page = useTilePage(props, TILE);
  const labelOf = useStore(selectLabelOf);
  const [moves, setMoves] = useState(0);
  const { frame } = choice;
  const { args, reply, error } = useQuery(
    frame && page.runs.length > 0 ? { tag, runs: page.runs, frame, isRaw, listsSteps, search, against } : undefined,
    (query, signal) => ask('texts', query, signal),
  );
  if (error) throw new Error(error);
  const set = (change: PanelSettings, gesture?: string): void => setPanelSettings(panel.id, change, gesture);
  const textOf = (run: string): RunText | undefined => reply?.find((text) => text.run === run);
  const noteOf = (run: string): string | undefined => {
    const text = textOf(run);
    const ownFrame = noteOnFrame(text, args?.frame);
    if (!text || matchCount(text) === 0) return ownFrame;
    const match = `match ${formatCount(matchAfter(text, moves) + 1)} of ${formatCount(matchCount(text))}`;
    return ownFrame ? `${match}, ${ownFrame}` : match;
  };
  const hasSteps = choice.frames.length > 1;
  return (
    <>
      <div className="panel-controls row wrap text-controls">
        <FrameSlider choice={choice} />
        <Pager page={page} />
        <div className="row text-tools">
          <input
            type="text"
            aria-label="Search the text"
            placeholder="Search"
            spellCheck={false}
            {...limitedTo(LIMITS.patternLength)}
            value={search}
            onChange={({ target }) => (setMoves(0), set({ search: target.value || undefined }, `search ${panel.id}`))}
            onKeyDown={({ key, shiftKey }) => key === 'Enter' && setMoves(moves + (shiftKey ? -1 : 1))}
          />
          {search && (
            <>
              <IconButton icon={ChevronUp} label="Previous match" onClick={() => setMoves(moves - 1)} />
              <IconButton icon={ChevronDown} label="Next match" onClick={() => setMoves(moves + 1)} />
            </>
          )}
          <Button look="quiet" aria-pressed={isRaw} onClick={() => set({ isRaw: !isRaw || undefined })}>
            Raw
          </Button>
          {(hasSteps || listsSteps) && (
            <IconButton
              icon={Rows3}
              label="List every step"
              aria-pressed={listsSteps}
              onClick={() => set({ listsSteps: !listsSteps || undefined, against: undefined })}
            />
          )}
          {(hasSteps || runs.length > 1 || against) && (
            <IconButton
              icon={Diff}
              label="Compare"
              aria-pressed={against !== undefined}
              onClick={() =>
                set({ against: against ? undefined : hasSteps ? {} : { run: runs[0] }, listsSteps: undefined })
              }
            />
          )}
        </div>
      </div>
      {against && (
        <Comparison
          against={against}
          runs={[...new Set([...runs.slice(0, MAX_OFFERED_RUNS), ...page.runs, ...(against.run ? [against.run] : [])])]}
          choice={choice}
          onChange={(against) => set({ against }, `compare ${panel.id}`)}
        />
      )}
      <LagNote shown={args?.frame} wanted={frame} />
      <Tiles page={page} noteOf={noteOf}>
        {(run) => {
          const text = textOf(run);
          if (!text || !args) return place === 'matrix' && args?.runs.includes(run) && NOT_LOGGED;
          // Heights measured in one form of the text mean nothing in another.
          const form = [args.isRaw, args.listsSteps, args.search, JSON.stringify(args.against)].join();
          return (
            <TextDocument key={form} label={`Text of ${labelOf(run)}`} text={text} search={args.search} moves={moves} />
          );
        }}
      </Tiles>
    </>
  );
}

type Against = NonNullable<PanelSettings['against']>;

interface ComparisonProps {
  against: Against;
  runs: string[];
  choice: FrameChoice;
  onChange(against: Against): void;
}

function Comparison({ against, runs, choice: { frames, index: shown }, onChange }: ComparisonProps): ReactElement {
  const labelOf = useStore(selectLabelOf);
  const usual = Math.max(0, against.run === undefined ? shown - 1 : shown);
  const index = against.frame && frames.length > 0 ? nearestFrame(frames, against.frame) : usual;
  const chooseFrame = (frame: Frame): void => onChange({ ...against, frame });
  return (
    <div className="panel-controls row small text-comparison" role="group" aria-label="Compared with">
      <span className="muted">with</span>
      {(runs.length > 1 || against.run !== undefined) && (
        <Select
          label="Run to compare with"
          hidesLabel
          value={against.run ?? ''}
          options={[['', 'the same run'], ...runs.map((run) => [run, labelOf(run)] as const)]}
          onChange={(run) => onChange(run ? { run } : {})}
        />
      )}
      {frames.length > 1 && <FrameSlider choice={{ frames, index, frame: frames[index], chooseFrame }} />}
    </div>
  );
}

export const textKind: PanelKind = {
  label: 'Text',
  Icon: Text,
  Body: TextPanel,
  tileSize: () => TILE,
  hasFigure: false,
};
