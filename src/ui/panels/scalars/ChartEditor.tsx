import { type ReactElement, type ReactNode, useRef, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { selectSettings } from '../../../store/selectors/runs';
import { selectPanel, selectRunsOf } from '../../../store/selectors/sections';
import { useStore } from '../../../store/store';
import { addCustomChart, editCustomChart, toggled, togglePin } from '../../../store/view/view-actions';
import { Button } from '../../controls/Button';
import { Chip } from '../../controls/fields';
import { focusMistake } from '../../controls/mistakes';
import { Dialog, showDialog } from '../../controls/overlays';
import { PatternInput } from '../../controls/PatternInput';
import { TagPicker } from '../../controls/TagPicker';
import type { PanelProps } from '../panel-kind';
import { revealPanel } from '../reveal';
import { TitleField } from '../TitleField';
import type { Rewrite } from './ChartOffers';
import { FormulaInput } from './FormulaInput';
import { ScalarPlot } from './ScalarPlot';
import './editor.css';

export function editChart(id: string): void {
  showDialog((close) => <ChartEditor id={id} onClose={close} />);
}

export function newChart(tags: string[] = []): void {
  editChart(addCustomChart({ tags, pattern: '', formulas: [] }));
}

/** The view holds all that is typed, mistakes too, so that no way of leaving can lose or change any of it. */
function ChartEditor({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const chart = useStore(({ view }) => view.customCharts.find((each) => each.id === id));
  const panel = useStore((state) => selectPanel(state, id));
  const settings = useStore(useShallow((state) => selectSettings(state, id)));
  const runsOf = useStore(selectRunsOf);
  // Unlike the view's list, this keeps empty formulas, so that a field stays in place while it is empty.
  const [formulas, setFormulas] = useState(chart?.formulas ?? []);
  // `rightSeries` lists formulas by their text, which changes as the user types. So this remembers which fields were on
  // the second axis, and each edit rebuilds the list.
  const [{ rightFields, rightOthers }] = useState(() => {
    const { rightSeries = [] } = settings;
    return {
      rightFields: formulas.map((formula) => rightSeries.includes(formula)),
      rightOthers: rightSeries.filter((name) => !formulas.includes(name) || chart?.tags.includes(name)),
    };
  });
  const form = useRef<HTMLDivElement>(null);
  const [isTyping, setIsTyping] = useState(false);
  const [isWarned, setIsWarned] = useState(false);
  if (!chart || !panel) return null;
  const fields = formulas.at(-1) === '' ? formulas : [...formulas, ''];
  const setFormula = (index: number, formula: string): void => {
    const next = fields.with(index, formula);
    setFormulas(next);
    const right = [...rightOthers, ...next.filter((each, field) => each && rightFields[field])];
    editCustomChart(id, { formulas: next.filter(Boolean) }, { rightSeries: right.length > 0 ? right : undefined });
  };
  const finish = (): void => {
    // Blurring the field adds a tag that was typed without Enter, so the chart is read from the store again.
    focusMistake(form.current);
    const { tags, pattern } = useStore.getState().view.customCharts.find((each) => each.id === id) ?? chart;
    onClose();
    if (tags.length + chart.formulas.length === 0 && !pattern && !settings.title) togglePin(id);
    else revealPanel(id);
  };
  // A formula may name a tag that only other logs have. So a mistake blocks the first click on Done, but not the
  // second.
  const done = (): void => (!isWarned && focusMistake(form.current) ? setIsWarned(true) : finish());
  return (
    <Dialog title="Your own chart" size="wide" onClose={finish}>
      <div
        ref={form}
        className="form"
        onInput={() => (setIsTyping(true), setIsWarned(false))}
        onBlur={() => setIsTyping(false)}
      >
        <TitleField panel={panel} settings={settings} />
        <div className="field">
          <span>Tags</span>
          <div className="row wrap grow editor-tags">
            {chart.tags.map((tag) => (
              <Chip
                key={tag}
                removeLabel={`Remove ${tag}`}
                onRemove={() => editCustomChart(id, { tags: toggled(chart.tags, tag) })}
              >
                {tag}
              </Chip>
            ))}
            <TagPicker
              label="Add a tag"
              onPick={(tag) => editCustomChart(id, { tags: [...new Set([...chart.tags, tag])] })}
            />
          </div>
        </div>
        <div className="field">
          <span>Pattern</span>
          <PatternInput
            label="Pattern"
            placeholder="every tag that matches, such as _time$"
            keepsMistakes
            value={chart.pattern}
            onChange={(pattern) => editCustomChart(id, { pattern })}
          />
        </div>
        {fields.map((formula, index) => (
          <div key={index} className="field">
            <span>{index === 0 && 'Formulas'}</span>
            <FormulaInput label={`Formula ${index + 1}`} value={formula} onChange={(next) => setFormula(index, next)} />
          </div>
        ))}
      </div>
      <Preview
        panel={panel}
        runs={runsOf(panel)}
        settings={settings}
        isTyping={isTyping}
        onRewrite={(from, to) => setFormula(fields.indexOf(from), to)}
      />
      <div className="row">
        <p className="grow small muted">
          Formulas have <code>+ - * / ^</code> and <code>log exp abs min max diff cumsum last</code>. Put a tag with
          spaces or symbols in <code>"quotes"</code>, and write another run’s tag as <code>run:tag</code>.
        </p>
        {/* A field that lost the focus could move the button from under the click. */}
        <Button look={isWarned ? 'plain' : 'primary'} onMouseDown={(event) => event.preventDefault()} onClick={done}>
          {isWarned ? 'Close anyway' : 'Done'}
        </Button>
      </div>
    </Dialog>
  );
}

/** A half-typed formula is usually invalid, so the last valid chart stays while the user types. */
function Preview({
  isTyping,
  onRewrite,
  ...current
}: Omit<PanelProps, 'place'> & { isTyping: boolean; onRewrite: Rewrite }): ReactElement {
  const [shown, setShown] = useState(current);
  const isHeld = isTyping && current.panel.problems.some((problem) => !shown.panel.problems.includes(problem));
  const isSame = shown.panel === current.panel && shown.runs === current.runs && shown.settings === current.settings;
  if (!isHeld && !isSame) setShown(current);
  return (
    <div className="editor-preview">
      {shown.panel.tags.length > 0 ? (
        <ScalarPlot {...shown} place="card" onRewrite={isHeld ? () => {} : onRewrite} />
      ) : (
        <p className="message">{shown.panel.problems.join(' ') || 'The chart appears here as you add to it.'}</p>
      )}
    </div>
  );
}
