import { type ReactNode, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { selectSettings } from '../../../store/selectors/runs';
import { selectPanel, selectRunsOf } from '../../../store/selectors/sections';
import { useStore } from '../../../store/store';
import { addCustomChart, editCustomChart, toggled, togglePin } from '../../../store/view/view-actions';
import { Button } from '../../controls/Button';
import { Chip } from '../../controls/fields';
import { Dialog, showDialog } from '../../controls/overlays';
import { PatternInput } from '../../controls/PatternInput';
import { TagPicker } from '../../controls/TagPicker';
import { revealPanel } from '../reveal';
import { TitleField } from '../TitleField';
import { FormulaInput } from './FormulaInput';
import { ScalarPlot } from './ScalarPlot';
import './editor.css';

export function editChart(id: string): void {
  showDialog((close) => <ChartEditor id={id} onClose={close} />);
}

export function newChart(tags: string[] = []): void {
  editChart(addCustomChart({ tags, pattern: '', formulas: [] }));
}

function ChartEditor({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const chart = useStore(({ view }) => view.customCharts.find((each) => each.id === id));
  const panel = useStore((state) => selectPanel(state, id));
  const settings = useStore(useShallow((state) => selectSettings(state, id)));
  const runsOf = useStore(selectRunsOf);
  // One per field, so that a field keeps its place while it is empty.
  const [formulas, setFormulas] = useState(chart?.formulas ?? []);
  if (!chart || !panel) return null;
  const fields = formulas.at(-1) === '' ? formulas : [...formulas, ''];
  const setFormula = (index: number, formula: string): void => {
    const next = fields.with(index, formula);
    setFormulas(next);
    editCustomChart(id, { formulas: next.filter(Boolean) });
  };
  const finish = (): void => {
    onClose();
    if (chart.tags.length + chart.formulas.length === 0 && !chart.pattern) togglePin(id);
    else revealPanel(id);
  };
  return (
    <Dialog title="Your own chart" size="wide" onClose={finish}>
      <div className="form">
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
      <div className="editor-preview">
        {panel.tags.length > 0 ? (
          <ScalarPlot panel={panel} runs={runsOf(panel)} settings={settings} place="card" />
        ) : (
          <p className="message">{panel.problems.join(' ') || 'The chart appears here as you add to it.'}</p>
        )}
      </div>
      <div className="row">
        <p className="grow small muted">
          Formulas have <code>+ - * / ^</code> and <code>log exp abs min max diff cumsum</code>. Put an odd tag in{' '}
          <code>"quotes"</code>.
        </p>
        <Button look="primary" onClick={finish}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
