import { type ReactElement, useEffect, useRef, useState } from 'react';
import { markFirstChart } from '../../../store/activity';
import { inTurn, useUnfinished } from '../../hooks/turns';
import { type BlockContent, builderOf, markMatches } from './block-nodes';
import './text.css';

interface TextBlockProps {
  block: BlockContent;
  /** Its height until it is built. */
  height?: number;
  search?: string;
  /** Which of its matches is the current one, and what to do once that is in place. */
  current?: number;
  onCurrent?(mark: Element): void;
}

/** One block of a text, built outside React in a task of its own, since a long text would block the page. */
export function TextBlock({ block, height, search = '', current, onCurrent }: TextBlockProps): ReactElement {
  const box = useRef<HTMLDivElement>(null);
  const content = JSON.stringify([block.kind, block.text, block.changes ?? [], search]);
  const [built, setBuilt] = useState<string>();
  useEffect(() => {
    const [kind, text, changes, search] = JSON.parse(content);
    let isWanted = true;
    const show = (build: () => Node): void =>
      inTurn(() => {
        if (!isWanted || !box.current) return;
        box.current.className = `text-block is-${kind}`;
        box.current.replaceChildren(build());
        if (search && kind !== 'caption') markMatches(box.current, search);
        setBuilt(content);
        markFirstChart();
      });
    // If the Markdown parser does not load, the text can still be read.
    void builderOf({ kind, text, changes })
      .catch(() => builderOf({ kind: kind === 'table' ? 'raw-table' : 'plain', text }))
      .then(show);
    return () => void (isWanted = false);
  }, [content]);
  useEffect(() => {
    if (current === undefined || built !== content) return;
    // Matches are counted in the text as written, and Markdown may hide some.
    const marks = box.current?.querySelectorAll('mark') ?? [];
    const mark = marks[Math.min(current, marks.length - 1)];
    mark?.classList.add('current');
    if (mark) onCurrent?.(mark);
    return () => mark?.classList.remove('current');
  }, [current, built, content, onCurrent]);
  useUnfinished(built !== content);
  return <div ref={box} style={built === undefined ? { height } : undefined} />;
}
