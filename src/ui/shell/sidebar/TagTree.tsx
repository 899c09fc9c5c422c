import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactElement, useDeferredValue, useMemo, useState } from 'react';
import { formatCount } from '../../../analysis/format-number';
import { panelIdOf } from '../../../store/selectors/panels';
import { useStore } from '../../../store/store';
import { toggled } from '../../../store/view/view-actions';
import { PathText } from '../../controls/labels';
import { VirtualList } from '../../controls/VirtualList';
import { PANEL_KINDS } from '../../panels/kinds';
import { revealPanel } from '../../panels/reveal';
import { tagRows } from './tag-tree';

/** So few tags fit on a screen with every branch open. */
const MAX_ALL_OPEN = 20;
const INDENT = 14;

/** A click on a tag scrolls to its panel. */
export function TagTree({ onReveal }: { onReveal(): void }): ReactElement {
  const tags = useDeferredValue(useStore(({ catalog }) => catalog.tags));
  const [flipped, setFlipped] = useState<string[]>([]);
  const rows = useMemo(
    () => tagRows(tags, (path, isAlone) => flipped.includes(path) !== (isAlone || tags.length <= MAX_ALL_OPEN)),
    [tags, flipped],
  );
  return (
    <VirtualList label="Tags" rows={rows} keyOf={({ key }) => key}>
      {({ key, name, depth, tags: own, isOpen }) => {
        const isLeaf = isOpen === undefined;
        const Chevron = isOpen ? ChevronDown : ChevronRight;
        const { Icon, label } = PANEL_KINDS[own[0].kind];
        const title = isLeaf ? `${own[0].name} (${label})` : key;
        const click = (): void => {
          if (!isLeaf) return setFlipped(toggled(flipped, key));
          revealPanel(panelIdOf(own[0]));
          onReveal();
        };
        return (
          <button
            type="button"
            className="side-row tag"
            style={{ paddingLeft: 8 + depth * INDENT }}
            title={title}
            aria-expanded={isOpen}
            onClick={click}
          >
            {isLeaf ? <Icon aria-hidden /> : <Chevron aria-hidden />}
            <PathText className="grow" text={name || '(no name)'} title={title} />
            {!isLeaf && <span className="small muted">{formatCount(own.length)}</span>}
          </button>
        );
      }}
    </VirtualList>
  );
}
