import { type ComponentProps, type ReactElement, useRef } from 'react';
import { useSize } from '../hooks/use-size';
import { Segmented, Select } from './fields';

/** Buttons where they all fit, and otherwise a menu. The buttons keep their place unseen, so neither moves the other. */
export function FittedChoice<Value extends string>(props: ComponentProps<typeof Segmented<Value>>): ReactElement {
  const room = useRef<HTMLDivElement>(null);
  const buttons = useRef<HTMLDivElement>(null);
  const [given, needed] = [useSize(room), useSize(buttons)];
  const isCramped = given && needed && given.width < needed.width;
  return (
    <div ref={room} className="fitted-choice">
      <div ref={buttons} style={{ visibility: isCramped ? 'hidden' : undefined }}>
        <Segmented {...props} />
      </div>
      {isCramped && <Select {...props} hidesLabel />}
    </div>
  );
}
