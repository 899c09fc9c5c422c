import { ChevronDown, ChevronRight } from 'lucide-react';
import { type KeyboardEvent, type ReactElement, useDeferredValue, useMemo, useState } from 'react';
import { formatCount } from '../../../analysis/format-number';
import { panelIdOf } from '../../../store/selectors/panels';
import { filterTest } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { toggled } from '../../../store/view/view-actions';
import { PathText } from '../../controls/labels';
import { VirtualList } from '../../controls/VirtualList';
import { PANEL_KINDS } from '../../panels/kinds';
import { revealPanel } from '../../panels/reveal';
import { moveInTree, tagRows } from './tag-tree';

/** With up to this many tags, every branch starts open. */
const MAX_ALL_OPEN = 20;
const INDENT = 14;

/** The tags that pass the filters. A click on one scrolls to its panel, and gives that the focus. */
export function TagTree({ onReveal }: { onReveal(): void }): ReactElement {
  const all = useDeferredValue(useStore(({ catalog }) => catalog.tags));
  const filter = useDeferredValue(useStore(({ view }) => view.tagFilter));
  const kind = useStore(({ view }) => view.kind);
  const tags = useMemo(() => {
    const matches = filterTest(filter);
    return all.filter(
      (tag) =>
        (kind === 'all' || tag.kind === kind) &&
        (matches(tag.name) || (tag.mainTag !== undefined && matches(tag.mainTag))),
    );
  }, [all, filter, kind]);
  const [wanted, setWanted] = useState<{ index: number }>();
  const [flipped, setFlipped] = useState<string[]>([]);
  const rows = useMemo(
    () => tagRows(tags, (path, isAlone) => flipped.includes(path) !== (isAlone || tags.length <= MAX_ALL_OPEN)),
    [tags, flipped],
  );
  if (rows.length === 0 && all.length > 0) return <p className="sidebar-head muted">The filter hides every tag.</p>;
  return (
    <VirtualList label="Tags" rows={rows} keyOf={({ key }) => key} focus={wanted}>
      {({ key, name, depth, tags: own, isOpen }, index) => {
        const isLeaf = isOpen === undefined;
        const Chevron = isOpen ? ChevronDown : ChevronRight;
        const { Icon, label } = PANEL_KINDS[own[0].kind];
        const title = isLeaf ? `${own[0].name} (${label})` : key;
        const click = (): void => {
          if (!isLeaf) return setFlipped(toggled(flipped, key));
          revealPanel(panelIdOf(own[0]), { takesFocus: true });
          onReveal();
        };
        const move = (event: KeyboardEvent): void => {
          const to = moveInTree(rows, index, event.key);
          if (to === undefined || event.altKey || event.metaKey) return;
          event.preventDefault();
          if (to === 'toggle') click();
          else setWanted({ index: to });
        };
        return (
          <button
            type="button"
            className="side-row tag"
            style={{ paddingLeft: 8 + depth * INDENT }}
            title={title}
            aria-expanded={isOpen}
            onClick={click}
            onKeyDown={move}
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
