import { Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { BLOCK_CHARACTERS, markdownBlocks } from '../../../analysis/text/blocks';
import type { TagEntry } from '../../../model/catalog';
import { IconButton } from '../../controls/Button';
import { Popover } from '../../controls/overlays';
import { TextBlock } from './TextBlock';

const MAX_CHARACTERS = 10 * BLOCK_CHARACTERS;
const MAX_LINE_CHARACTERS = 1000;

/** The first line of what the log says about a panel's tags. A button opens the whole. */
export function TagDescription({ tags }: { tags: readonly TagEntry[] }): ReactNode {
  const described = tags.flatMap(({ name, description }) => (description?.trim() ? [{ name, description }] : []));
  if (described.length === 0) return null;
  const [firstLine] = described[0].description.slice(0, MAX_LINE_CHARACTERS).trim().split('\n');
  return (
    <div className="tag-description row small muted">
      <Popover label="Description" trigger={<IconButton icon={Info} label="Whole description" />}>
        {() => (
          <div className="stack whole-description" tabIndex={0} role="group" aria-label="Text of the description">
            {described.map(({ name, description }) => (
              <div key={name}>
                {tags.length > 1 && <h3>{name}</h3>}
                {markdownBlocks(description.slice(0, MAX_CHARACTERS)).map((block, index) => (
                  <TextBlock key={index} block={block} />
                ))}
                {description.length > MAX_CHARACTERS && <p className="muted">The rest is too long to show.</p>}
              </div>
            ))}
          </div>
        )}
      </Popover>
      <TextBlock block={{ kind: 'markdown', text: firstLine }} />
    </div>
  );
}
