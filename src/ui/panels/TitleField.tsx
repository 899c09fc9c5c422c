import type { ReactElement } from 'react';
import { setPanelSettings } from '../../store/view/view-actions';
import { Field } from '../controls/fields';
import type { PanelProps } from './panel-kind';

/** Left empty, the panel keeps its own title. */
export function TitleField({ panel: { id, title }, settings }: Pick<PanelProps, 'panel' | 'settings'>): ReactElement {
  return (
    <Field label="Title">
      <input
        type="text"
        placeholder={title}
        value={settings.title ?? ''}
        onChange={({ target }) => setPanelSettings(id, { title: target.value || undefined }, `title ${id}`)}
      />
    </Field>
  );
}
