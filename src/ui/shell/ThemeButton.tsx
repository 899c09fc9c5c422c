import { Moon, Sun } from 'lucide-react';
import type { ReactElement } from 'react';
import { toggleTheme, useTheme } from '../../store/theme';
import { IconButton } from '../controls/Button';

export function ThemeButton(): ReactElement {
  const isDark = useTheme() === 'dark';
  return <IconButton icon={isDark ? Sun : Moon} label={isDark ? 'Light theme' : 'Dark theme'} onClick={toggleTheme} />;
}
