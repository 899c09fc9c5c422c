import * as v from 'valibot';
import { create } from 'zustand';
import { stored } from './browser-storage';

export type Theme = 'light' | 'dark';

const chosen = stored<Theme | null>('theme', v.nullable(v.picklist(['light', 'dark'])), null);
const prefersDark = (): MediaQueryList => matchMedia('(prefers-color-scheme: dark)');
const systemTheme = (): Theme => (prefersDark().matches ? 'dark' : 'light');

export const useTheme = create<Theme>(() => 'light');

function apply(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  useTheme.setState(theme, true);
}

/** Going back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const theme = useTheme.getState() === 'dark' ? 'light' : 'dark';
  chosen.write(theme === systemTheme() ? null : theme);
  apply(theme);
}

/** Takes the stored theme, or else the system's as it changes. */
export function syncWithSystemTheme(): void {
  const follow = (): void => apply(chosen.read() ?? systemTheme());
  follow();
  prefersDark().addEventListener('change', follow);
}
