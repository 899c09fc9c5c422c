import { createRoot } from 'react-dom/client';
import { syncWithEngine } from '../store/engine-sync';
import { syncWithLocation } from '../store/location-sync';
import '../store/theme';
import { App } from './App';
import { keepFocus } from './controls/keep-focus';
import { IS_SNAPSHOT, PUBLISHED_LOGDIR } from './page-kind';
import './theme.css';
import './controls/controls.css';

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
keepFocus();
syncWithEngine();
if (IS_SNAPSHOT) void import('./open/open-snapshot').then(({ openSnapshot }) => openSnapshot());
else syncWithLocation({ address: PUBLISHED_LOGDIR });
