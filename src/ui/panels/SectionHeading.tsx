import { ChevronDown, ChevronRight } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { formatCount } from '../../analysis/format-number';
import { escapePattern } from '../../model/pattern';
import type { Section } from '../../store/selectors/panels';
import { DASHBOARD } from '../../store/selectors/sections';
import { selectIsReading } from '../../store/selectors/write-up';
import { updateView, useStore } from '../../store/store';
import { addCustomChart } from '../../store/view/view-actions';
import { revealPanel } from './reveal';

export function SectionHeading({ section, box }: { section: Section; box: CSSProperties }): ReactNode {
  const { id, title, prefix, isOpen, panels } = section;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const canMerge = prefix !== undefined && panels.filter(({ kind }) => kind === 'scalar').length > 1;
  const toggle = (): void => updateView(({ openSections }) => ({ openSections: { ...openSections, [id]: !isOpen } }));
  const merge = (): void =>
    revealPanel(
      addCustomChart({ tags: [], formulas: [], pattern: `^${escapePattern(prefix ?? '')}(/|$)` }, `${title}/*`),
    );
  if (useStore(selectIsReading)) return null;
  return (
    <div className="section-heading row" style={box}>
      <h2>
        <button type="button" className="row" aria-expanded={isOpen} onClick={toggle}>
          <Chevron aria-hidden />
          <span className="clip">{title || '(no name)'}</span>
        </button>
      </h2>
      <span className="muted small">{formatCount(panels.length)}</span>
      {id === DASHBOARD && (
        <button type="button" className="link small" onClick={() => updateView({ isReading: true })}>
          Reading view
        </button>
      )}
      {canMerge && (
        <button type="button" className="link small" aria-label={`Merge into one chart: ${title}`} onClick={merge}>
          Merge into one chart
        </button>
      )}
    </div>
  );
}
