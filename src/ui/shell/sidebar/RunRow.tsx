import { Highlighter, Palette, TriangleAlert } from 'lucide-react';
import { memo, type ReactElement } from 'react';
import { highlighting, useHover } from '../../../store/hover';
import {
  selectFlaggedRuns,
  selectGoneRuns,
  selectLabelOf,
  selectNameOf,
  selectVisibleRuns,
} from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import { isolateRuns, setRunsShown, setRunStyle, toggled } from '../../../store/view/view-actions';
import { Button, IconButton } from '../../controls/Button';
import { Field } from '../../controls/fields';
import { PathText, Swatch } from '../../controls/labels';
import { Popover } from '../../controls/overlays';
import { useColors } from '../../plot/colors';

interface RunRowProps {
  run: string;
  isInGroup: boolean;
  /** The heading above it, which its name need not repeat. */
  under?: string;
}

export const RunRow = memo(function RunRow({ run, isInGroup, under }: RunRowProps): ReactElement {
  const label = useStore((state) => selectLabelOf(state)(run));
  const name = useStore((state) => selectNameOf(state)(run));
  const isGone = useStore((state) => selectGoneRuns(state).has(run));
  const isShown = useStore((state) => selectVisibleRuns(state).has(run));
  const finding = useStore((state) => selectFlaggedRuns(state).get(run));
  const isSpotlit = useStore(({ view }) => view.spotlight.includes(run));
  const isLit = useHover(({ highlight }) => highlight?.run === run);
  const color = useColors().ofRun(run);
  return (
    <div
      className={`side-row${isInGroup ? ' member' : ''}${isLit ? ' lit' : ''}${isGone ? ' gone' : ''}`}
      {...highlighting({ run })}
    >
      <label className="check">
        <input type="checkbox" checked={isShown} onChange={({ target }) => setRunsShown([run], target.checked)} />
        <Swatch color={color} />
        <PathText
          text={label}
          short={under && label.startsWith(`${under}/`) ? label.slice(under.length + 1) : undefined}
        />
      </label>
      {isGone && (
        <span
          className="gone-mark small muted"
          title="Its files were deleted or renamed. What was read of them is kept."
        >
          gone
        </span>
      )}
      {finding && (
        <span className="row warning" role="img" aria-label={`Flagged. ${finding}`} title={finding}>
          <TriangleAlert aria-hidden />
        </span>
      )}
      {isSpotlit && <Highlighter className="spotlit" aria-hidden />}
      <div className="side-actions">
        <button
          type="button"
          className="link small"
          aria-label={`Only this: ${label}`}
          onClick={() => isolateRuns([run])}
        >
          only this
        </button>
        <IconButton
          icon={Highlighter}
          label={`Spotlight ${label}`}
          title="Spotlight: name it on every chart, and draw it over bands"
          aria-pressed={isSpotlit}
          onClick={() => updateView(({ spotlight }) => ({ spotlight: toggled(spotlight, run) }))}
        />
        <Popover
          label={`Name and colour of ${name}`}
          trigger={<IconButton icon={Palette} label={`Rename or recolour ${label}`} />}
        >
          {() => <RunStyle run={run} name={name} color={color} />}
        </Popover>
      </div>
    </div>
  );
});

function RunStyle({ run, name, color }: { run: string; name: string; color: string }): ReactElement {
  const style = useStore(({ view }) => view.runStyles.find((each) => each.run === run));
  return (
    <>
      <Field label="Name">
        <input
          type="text"
          placeholder={name}
          value={style?.label ?? ''}
          onChange={({ target }) => setRunStyle(run, { label: target.value || undefined })}
        />
      </Field>
      <Field label="Colour">
        <input type="color" value={color} onChange={({ target }) => setRunStyle(run, { color: target.value })} />
      </Field>
      <div className="row end">
        <Button disabled={!style} onClick={() => setRunStyle(run, { label: undefined, color: undefined })}>
          Reset
        </Button>
      </div>
    </>
  );
}
